"""The JSON API."""

from factsieve.web.api import batches, checks, library, reviews

PREFIX = "/api/v1"
ROUTERS = (checks.router, reviews.router, batches.router, library.router)
