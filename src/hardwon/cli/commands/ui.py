from threading import Thread

import click

from hardwon.cli import output
from hardwon.store.opening import load_settings


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1. By default a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(port: int, no_browser: bool) -> None:
    """See and correct what was learned, in a browser.

    Serves pages to this machine alone, until you press Ctrl-C. The address that it prints holds a key, new in each run.

    \b
    Example:
      hardwon ui --port 3778 --no-browser
    """
    # These are slow to load, and `hardwon --help` loads every command.
    import webbrowser

    from hardwon.web import serving

    def announce(address: str) -> None:
        click.echo(address)
        output.note("Whoever has this address can read and change the memory. Ctrl-C stops it.")
        if not no_browser:
            # A browser in the terminal returns only when it is closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serving.serve(load_settings(), port, announce)
