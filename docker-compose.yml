# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
# docker compose up --build --scale worker=3
#
# The site's log shows the sign-in link. To serve other machines, set DPCOMP_BIND=0.0.0.0
# and DPCOMP_ALLOWED_HOSTS to the names by which they reach this one.
name: dpcomp

x-dpcomp: &dpcomp
  build: .
  # Reaps the processes of a worker that was killed.
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://dpcomp@postgres/dpcomp
    # Kept out of the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in .env}
    REDIS_URL: redis://redis
    DPCOMP_ALLOWED_HOSTS: ${DPCOMP_ALLOWED_HOSTS:-}

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 2m

services:
  site:
    <<: *dpcomp
    # One port inside and out, so that the printed link works.
    command: dpcomp serve --host 0.0.0.0 --port ${DPCOMP_PORT:-8000} --workers 0
    ports:
      - ${DPCOMP_BIND:-127.0.0.1}:${DPCOMP_PORT:-8000}:${DPCOMP_PORT:-8000}
    volumes:
      - site:/data
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:${DPCOMP_PORT:-8000}/healthz")

  # No volume: a worker gets all it needs from the database.
  worker:
    <<: *dpcomp
    command: dpcomp worker --workers ${DPCOMP_WORKERS:-2}
    depends_on:
      # The site creates the tables.
      site: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: dpcomp
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      # Over TCP, because the image's set-up server answers on the socket too early.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dpcomp]

  # Its messages only wake the workers, so nothing is saved.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

volumes:
  site:
  postgres:
