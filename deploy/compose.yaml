# The app with PostgreSQL on one machine. It passes `docker compose config`, but the project has not run it.
# See docs/operating.md.
name: factsieve

services:
  app:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # To add a model, put its folder in ./models and append: --model /models/NAME
    command: factsieve serve --host 0.0.0.0
    environment:
      FACTSIEVE_DATABASE_URL: postgresql://factsieve@database/factsieve
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    ports:
      - 127.0.0.1:8000:8000  # for a proxy with TLS on this machine
    volumes:
      - data:/data
      - ./models:/models:ro
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: factsieve
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=factsieve]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  database:
