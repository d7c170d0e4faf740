"""Fit the prior to the library of public tables, in `perfpred/prior/data/`."""

from perfpred.prior.fitted import save_priors
from perfpred.prior.fitting import PriorFitter
from perfpred.prior.library import read_library
from perfpred.prior.recognition import CheckDigits
from perfpred.progress import track
from perfpred.report.console import show_notes


def main() -> None:
    show_notes()
    library = read_library()
    fitter = PriorFitter(library)
    priors = {
        source: fitter.fit(without=[table for table in fitter.tables if table.source == source])
        for source in track(["", *sorted(library["source"].unique())], "Fitting the prior")
    }
    save_priors(priors, CheckDigits.of(library))


if __name__ == "__main__":
    main()
