# docker compose up
#
# Postlane is then at http://localhost:8080, and web's log has the setup link.
# Mail is caught at http://localhost:8025 until .env names a real relay: see
# .env.example.

x-postlane: &postlane
  build: .
  restart: unless-stopped
  stop_grace_period: 1m # Mail on the wire is finished and recorded.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: {condition: service_healthy}
    rabbitmq: {condition: service_healthy}
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/readyz"]
    interval: 10s
    timeout: 5s
    start_period: 1m
  environment:
    POSTLANE_DATABASE_URL: postgres://postlane:${POSTGRES_PASSWORD:-postlane}@postgres:5432/postlane?sslmode=disable
    POSTLANE_AMQP_URL: amqp://postlane:${RABBITMQ_PASSWORD:-postlane}@rabbitmq:5672/
    POSTLANE_SMTP_URL: ${POSTLANE_SMTP_URL:-smtp://mailpit:1025?tls=off&catcher=on}
    POSTLANE_MAILPIT_URL: http://localhost:8025
    POSTLANE_FROM: ${POSTLANE_FROM:-Postlane <news@example.com>}
    POSTLANE_LISTEN: 0.0.0.0:8080
    POSTLANE_METRICS_LISTEN: 0.0.0.0:9090
    # These are passed on from .env when they are set there.
    POSTLANE_BASE_URL:
    POSTLANE_TRUSTED_PROXIES:
    POSTLANE_OIDC_ISSUER:
    POSTLANE_OIDC_CLIENT_ID:
    POSTLANE_OIDC_CLIENT_SECRET:
    POSTLANE_OIDC_ONLY:
    POSTLANE_ADMIN_EMAIL:
    POSTLANE_ADMIN_PASSWORD:
    POSTLANE_BULK_SMTP_URL:
    POSTLANE_RATE:
    POSTLANE_SMTP_URL_2:
    POSTLANE_RATE_2:
    POSTLANE_SMTP_URL_3:
    POSTLANE_RATE_3:
    POSTLANE_SMTP_URL_4:
    POSTLANE_RATE_4:
    POSTLANE_SMTP_URL_5:
    POSTLANE_RATE_5:
    POSTLANE_SMTP_URL_6:
    POSTLANE_RATE_6:
    POSTLANE_SMTP_URL_7:
    POSTLANE_RATE_7:
    POSTLANE_SMTP_URL_8:
    POSTLANE_RATE_8:
    POSTLANE_SMTP_URL_9:
    POSTLANE_RATE_9:
    POSTLANE_ONLY_TO:
    POSTLANE_PREFETCH:
    POSTLANE_SMTP_CONNECTIONS:
    POSTLANE_RETRY_DELAYS:
    POSTLANE_RETENTION_DAYS:
    POSTLANE_QUEUE:
    POSTLANE_OAUTH_TOKEN_URL:
    POSTLANE_OAUTH_CLIENT_ID:
    POSTLANE_OAUTH_CLIENT_SECRET:
    POSTLANE_OAUTH_REFRESH_TOKEN:
    POSTLANE_OAUTH_SCOPES:
    POSTLANE_SUBMISSION_LISTEN:
    POSTLANE_SUBMISSION_TLS_CERT:
    POSTLANE_SUBMISSION_TLS_KEY:
    POSTLANE_IMAP_URL:
    POSTLANE_BOUNCE_ADDRESS:
    POSTLANE_DNS_SERVER:
    POSTLANE_WEBHOOKS_ALLOW_PRIVATE:
    POSTLANE_LOG_LEVEL:
    SENTRY_DSN:

services:
  web:
    <<: *postlane
    command: [web]
    ports: ["127.0.0.1:8080:8080"]

  mailer:
    <<: *postlane
    command: [mailer]

  postgres:
    image: postgres:17
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256m # Parallel queries outgrow Docker's 64 MB.
    environment:
      POSTGRES_USER: postlane
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-postlane}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, which stays closed while the first start creates the database.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postlane]
      interval: 5s
      timeout: 5s
      start_period: 1m

  rabbitmq:
    image: rabbitmq:4.2
    hostname: rabbitmq # The broker files its data under its host name.
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      RABBITMQ_DEFAULT_USER: postlane
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:-postlane}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      # The port opens last. rabbitmq-diagnostics would start Erlang each time.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672"]
      interval: 5s
      timeout: 5s
      start_period: 2m

  mailpit:
    image: axllent/mailpit:v1.30
    restart: unless-stopped
    environment:
      MP_DATABASE: /data/mail.db
      MP_MAX_MESSAGES: "20000"
    volumes: ["mailpit:/data"]
    ports: ["127.0.0.1:8025:8025"]
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 10s
      timeout: 5s

volumes:
  postgres:
  rabbitmq:
  mailpit:
