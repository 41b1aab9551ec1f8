# The full stack on one machine. docs/install.md says how to make the .env that it reads.
name: pintuan

services:
  pintuan:
    build: .
    restart: unless-stopped
    stop_grace_period: 15s # it finishes the work in hand and stops within 12 s
    ports: ["127.0.0.1:8080:8080"]
    environment:
      PINTUAN_ADMIN_KEY: ${ADMIN_KEY:?put ADMIN_KEY in .env}
      PINTUAN_MYSQL_DSN: pintuan:${STACK_PASSWORD:?put STACK_PASSWORD in .env}@tcp(mysql:3306)/pintuan
      PINTUAN_RABBITMQ_URL: amqp://pintuan:${STACK_PASSWORD}@rabbitmq:5672/
      PINTUAN_REDIS_URL: redis://:${STACK_PASSWORD}@redis:6379/0
      # These settings are optional. An empty one has its default.
      PINTUAN_TIME_ZONE: ${TIME_ZONE:-}
      PINTUAN_PUBLIC_URL: ${PUBLIC_URL:-}
      PINTUAN_XXL_ACCESS_TOKEN: ${XXL_ACCESS_TOKEN:-}
      PINTUAN_REVIEW_MERCHANTS: ${REVIEW_MERCHANTS:-}
      PINTUAN_RETENTION: ${RETENTION:-}
      PINTUAN_EVENT_RETENTION: ${EVENT_RETENTION:-}
      PINTUAN_SWEEP_INTERVAL: ${SWEEP_INTERVAL:-}
      PINTUAN_MYSQL_CONNECTIONS: ${MYSQL_CONNECTIONS:-}
    # It waits for its database and does without its brokers, so they need only have been started.
    depends_on: [mysql, rabbitmq, redis]

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: --innodb-buffer-pool-size=1G
    environment:
      MYSQL_DATABASE: pintuan
      MYSQL_USER: pintuan
      MYSQL_PASSWORD: ${STACK_PASSWORD}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["mysql:/var/lib/mysql"]

  # The brokers hold nothing that the database lacks, so they get no named volumes.
  rabbitmq:
    image: rabbitmq:4.2
    restart: unless-stopped
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: pintuan
      RABBITMQ_DEFAULT_PASS: ${STACK_PASSWORD}

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--requirepass", "${STACK_PASSWORD}"]

volumes:
  mysql:
