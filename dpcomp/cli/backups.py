"""Commands that save a site's data, and bring it back."""

from pathlib import Path

import click

from dpcomp.cli.output import print_notes
from dpcomp.site import set_up, using_database


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything that the site stores to FILE. The site may keep running."""
    set_up()
    from dpcomp.site import backups

    with using_database():
        print_notes([f"Wrote {backups.back_up(file):,} rows to {file}."])


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Load a backup into an empty database, whether SQLite or PostgreSQL."""
    set_up()
    from dpcomp.site import backups

    with using_database():
        print_notes([f"Restored {backups.restore(file):,} rows."])
