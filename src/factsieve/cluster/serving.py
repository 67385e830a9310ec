"""`serve --ray`"""

import signal
import threading
from contextlib import suppress
from dataclasses import replace

from factsieve.cluster.connection import LOCAL, connected, first_line, prepare, require_room, require_shared_database
from factsieve.errors import FactsieveError
from factsieve.library import Library
from factsieve.newsroom.accounts import Accounts
from factsieve.newsroom.engine import LocalEngine
from factsieve.newsroom.menu import Recipe
from factsieve.web.server import announce, listen, needs_accounts


def serve_on_ray(recipe: Recipe, address: str, host: str, port: int, *, accounts: bool) -> None:
    prepare(address)
    settings = recipe.settings
    if address != LOCAL:
        require_shared_database(settings)
    # Whatever cannot work is refused here, where the message is seen, and not in a replica's log.
    library = Library(settings=settings)
    # On another cluster Serve may be listening already, and on any address.
    accounts = needs_accounts(host, Accounts(library.database), asked=accounts or address != LOCAL)
    menu = LocalEngine(recipe, library).menu
    with listen(host, port) as trial:
        port = trial.getsockname()[1]
    recipe = replace(recipe, folders=[folder.expanduser().resolve() for folder in recipe.folders])

    with connected(address):
        from ray import serve

        from factsieve.cluster.deployments import APPLICATION, bind

        require_room(address, settings, settings.min_replicas)
        application = bind(recipe, menu, accounts=accounts, one_machine=address == LOCAL)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        try:
            serve.start(http_options={"host": host, "port": port}, logging_config={"enable_access_log": False})
            serve.run(application, name=APPLICATION, logging_config={"enable_access_log": False})
            announce(host, port, accounts=accounts)
            stopping.wait()
        except RuntimeError as error:
            raise FactsieveError(f"Ray Serve could not start the app: {first_line(error)}") from None
        finally:
            with suppress(RuntimeError, TimeoutError):
                serve.delete(APPLICATION)
