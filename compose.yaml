# A team server on PostgreSQL. See docs/teams.md.
services:
  database:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: hardwon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=hardwon"]
      interval: 5s
    restart: unless-stopped

  hardwon:
    build: .
    command: serve --transport streamable-http --host 0.0.0.0 --allow-host ${HARDWON_HOST:-localhost}
    environment:
      HARDWON_DB: postgresql://hardwon@database/hardwon
      PGPASSWORD: ${POSTGRES_PASSWORD}
    # Only for this machine: put a proxy that speaks TLS in front of it.
    ports:
      - "127.0.0.1:3777:3777"
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

volumes:
  database:
