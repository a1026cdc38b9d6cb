# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
# docker compose up --build --scale worker=3
#
# The site's log shows the sign-in link. docs/operations.md explains the settings.
name: dpcomp

x-dpcomp: &dpcomp
  build: .
  # Reaps the processes of a worker that was killed.
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  # This driver rotates its files.
  logging: { driver: local }
  environment:
    DATABASE_URL: postgres://dpcomp@postgres/dpcomp
    # Kept out of the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in .env}
    REDIS_URL: redis://redis
    DPCOMP_ALLOWED_HOSTS: ${DPCOMP_ALLOWED_HOSTS:-}
    DPCOMP_HTTPS: ${DPCOMP_HTTPS:-}
    DPCOMP_SECRET_KEY: ${DPCOMP_SECRET_KEY:-}
    DPCOMP_TRIAL_SECONDS: ${DPCOMP_TRIAL_SECONDS:-}
    DPCOMP_AUDIT_EFFORT: ${DPCOMP_AUDIT_EFFORT:-}
    DPCOMP_BUILT_IN_SECONDS: ${DPCOMP_BUILT_IN_SECONDS:-}
    DPCOMP_QUOTAS: ${DPCOMP_QUOTAS:-}
    DPCOMP_LEASE_SECONDS: ${DPCOMP_LEASE_SECONDS:-}
    DPCOMP_SIGN_UP: ${DPCOMP_SIGN_UP:-}
    DPCOMP_RATE_LIMITS: ${DPCOMP_RATE_LIMITS:-}
    DPCOMP_LOG_LEVEL: ${DPCOMP_LOG_LEVEL:-info}

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 2m

# No volume: these get all they need from the database.
x-worker: &worker
  <<: *dpcomp
  depends_on:
    # The site creates the tables.
    site: { condition: service_healthy }
  healthcheck:
    <<: *checks
    # The file is touched for as long as the database answers.
    test: [CMD-SHELL, 'find "$$DPCOMP_DATA_DIR/heartbeat" -mmin -1 | grep -q .']

services:
  site:
    <<: *dpcomp
    # One port inside and out, so that the printed link works.
    command: dpcomp serve --site-only --host 0.0.0.0 --port ${DPCOMP_PORT:-8000}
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

  supervisor:
    <<: *worker
    command: dpcomp supervise

  worker:
    <<: *worker
    command: dpcomp worker --queues trials --workers ${DPCOMP_WORKERS:-2}

  # Runs submitted code, with: docker compose --profile submissions up
  sandbox:
    <<: *worker
    profiles: [submissions]
    command: dpcomp worker --queues sandbox --workers 1
    # Docker's default profiles forbid the user namespaces that the sandbox is made of.
    # Bubblewrap also writes its own namespace's limit to /proc/sys, which Docker makes read-only.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    mem_limit: 3g
    pids_limit: 512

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
