# docs/operations.md says how to use this, and what of it has been run.
services:
  workspace:
    build: .
    image: annotation-workspace
    restart: unless-stopped
    init: true
    ports: ["127.0.0.1:6900:6900"]
    volumes: ["workspace:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6900/api/v1/version')"]
      interval: 15s
      start_period: 30s

  # The `cluster` profile: stock Argilla, for `push --remote`. Its passwords come from a .env file.
  argilla: &argilla
    profiles: [cluster]
    image: argilla/argilla-server:v2.8.0
    restart: unless-stopped
    ports: ["127.0.0.1:6901:6900"]
    environment:
      ARGILLA_DATABASE_URL: postgresql+asyncpg://argilla:${POSTGRES_PASSWORD:-}@postgres/argilla
      ARGILLA_ELASTICSEARCH: http://elasticsearch:9200
      ARGILLA_REDIS_URL: redis://redis:6379/0
      ARGILLA_AUTH_SECRET_KEY: # if it is not set, Argilla makes one up at each start
      HF_HUB_DISABLE_TELEMETRY: "1"
      USERNAME: owner
      PASSWORD: ${ARGILLA_PASSWORD:-}
      API_KEY: ${ARGILLA_API_KEY:-}
      WORKSPACE: default
    depends_on:
      postgres: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}
      redis: {condition: service_healthy}

  worker:
    <<: *argilla
    ports: []
    command: python -m argilla_server worker --num-workers 2

  postgres:
    profiles: [cluster]
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: argilla
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # it refuses to start without one
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -U, argilla], interval: 5s, start_period: 30s}

  elasticsearch:
    profiles: [cluster]
    image: elasticsearch:8.17.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false" # only this file's services can reach it
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck: {test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health"], interval: 5s, start_period: 120s}

  redis:
    profiles: [cluster]
    image: redis:7
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck: {test: [CMD, redis-cli, ping], interval: 5s}

volumes:
  workspace:
  postgres:
  elasticsearch:
  redis:
