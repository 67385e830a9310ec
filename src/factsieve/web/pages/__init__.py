"""The pages. They work without scripts; with them, a form shows its progress and its errors in place."""

from factsieve.web.pages import batches, checks, library, login, reviews

ROUTERS = (checks.router, reviews.router, batches.router, library.router, login.router)
