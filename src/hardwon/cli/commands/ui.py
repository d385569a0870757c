from threading import Thread

import click

from hardwon.cli import options, output
from hardwon.store.opening import load_settings


@click.command()
@options.number_option("--port", within=click.IntRange(0, 65535), default=0, help="The port; 0 takes a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(port: int, no_browser: bool) -> None:
    """See and correct the memory in your browser.

    The pages are served to this machine alone, until you press Ctrl-C. The address that it prints holds a key, which is
    new each time.

    \b
    Example:
      hardwon ui --port 3778 --no-browser
    """
    # These are slow to load, and `hardwon --help` loads this file.
    import webbrowser

    from hardwon.web import serving

    def announce(address: str) -> None:
        click.echo(address)
        output.note("Whoever has this address can read and change the memory. Ctrl-C stops it.")
        if not no_browser:
            # A browser in the terminal returns only when it is closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serving.serve(load_settings(), port, announce)
