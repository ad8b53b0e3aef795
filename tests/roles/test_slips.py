"""Slips in the names of roles."""

import pytest

from modeling_pnma import PnmaError
from modeling_pnma.roles.slips import meant_role
from modeling_pnma.training.new_roles import check_new_roles

KNOWN = ["ARG0", "ARG1", "R-ARG0", "ARGM-TMP", "ARGM-DIS", "C-ARGM-LOC", "Form"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ARGO", "ARG0"),
        ("ARGl", "ARG1"),
        ("R-ARGO", "R-ARG0"),
        ("argm_tmp", "ARGM-TMP"),
        ("ARGM-TPM", "ARGM-TMP"),
        ("AGRM-TMP", "ARGM-TMP"),
        ("C-ARGM-LCO", "C-ARGM-LOC"),
    ],
)
def test_a_slip_is_recognised_and_not_trained_on(typed, meant):
    assert meant_role(typed, KNOWN) == meant
    with pytest.raises(PnmaError, match=f"role {typed}, which the model writes {meant}"):
        check_new_roles(KNOWN, ["ARG0", typed])


@pytest.mark.parametrize("role", ["ARG0", "ARG6", "ARGA", "ARGM-DIR", "ARGM-DOS", "ARGM-DOSE", "TMP", "From", "Cargo"])
def test_other_roles_are_no_slips(role):
    assert meant_role(role, [*KNOWN, "C-ARG0"]) is None
