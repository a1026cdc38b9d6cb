# The full image has a compiler, for platforms on which a dependency has no wheel.
FROM python:3.13 AS build
RUN python -m venv /opt/dpcomp
WORKDIR /source
COPY requirements.txt .
RUN /opt/dpcomp/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/dpcomp/bin/pip install --no-cache-dir -c requirements.txt .

FROM python:3.13-slim
# The sandbox, and what the example submissions need.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap gcc libc6-dev nodejs \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 dpcomp && install -d -o dpcomp -g dpcomp -m 700 /data
COPY --from=build /opt/dpcomp /opt/dpcomp
ENV PATH=/opt/dpcomp/bin:$PATH DPCOMP_DATA_DIR=/data PYTHONUNBUFFERED=1
USER dpcomp
WORKDIR /home/dpcomp
EXPOSE 8000
CMD ["dpcomp", "serve", "--host", "0.0.0.0"]
