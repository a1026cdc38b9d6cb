"""The Python packages that a site offers to submitted programs."""

import shutil

import click

from dpcomp.algorithms.registry import libraries
from dpcomp.bench.programs.environments import SITE, make_environment, site_environments
from dpcomp.bench.programs.manifest import pinned_packages
from dpcomp.bench.programs.package import open_package
from dpcomp.errors import InputError, refusing


@click.group(invoke_without_command=True)
@click.pass_context
def packages(context: click.Context) -> None:
    """List the packages that this site offers to programs. Each line is one environment."""
    if not context.invoked_subcommand:
        click.echo("\n".join(map(" ".join, site_environments().values())) or "There are none.")


@packages.command()
@click.argument("names", nargs=-1, required=True)
def add(names: tuple[str, ...]) -> None:
    """Install these together, as in opendp==0.16.0, or a library's, as in opendp-tree."""
    make_environment(pins := _pins(names), SITE)
    click.echo(f"Programs on this site may now name {', '.join(pins)}.")


@packages.command()
@click.argument("names", nargs=-1, required=True)
def remove(names: tuple[str, ...]) -> None:
    """Delete the environment of just these. Programs that need it can no longer run."""
    pins = list(_pins(names))
    if not (found := [path for path, has in site_environments().items() if has == pins]):
        raise InputError(f"No environment has just {', '.join(pins)}. See dpcomp packages.")
    for path in found:
        shutil.rmtree(path)


def _pins(names: tuple[str, ...]) -> tuple[str, ...]:
    own = (open_package(x).manifest.packages if x in libraries() else [x] for x in names)
    wrong = f"Give each package as name==version, or one of {', '.join(libraries())}."
    with refusing(wrong, ValueError):
        return pinned_packages([pin for each in own for pin in each])
