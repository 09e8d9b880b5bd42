"""Refuse a user's methods before a visitor meets the trouble."""

from saddle_playground.labs.catalogue import Catalogue


def checked(catalogue: Catalogue) -> Catalogue:
    """Labs are built when first opened, and only then would a clash with one of their names show."""
    for key in catalogue.titles if catalogue.registry.own else ():
        lab = catalogue.lab(key)
        catalogue.registry.keep_clear_of([*lab.actions, *lab.plots])
    return catalogue
