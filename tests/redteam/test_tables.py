"""What is described in one layer and acts in another has a line in the tables of both."""

from oracle import EVIDENCE
from redteam.commands.target_kinds import ACTIONS
from redteam.core.target_kinds import TARGET_KINDS
from redteam.execution.deliveries import DELIVERIES
from redteam.targets.target_types import TYPES
from scenarios import SURFACES


def test_every_surface_has_a_delivery():
    assert DELIVERIES.keys() == SURFACES.keys()


def test_every_kind_of_target_has_actions_evidence_and_a_type():
    assert ACTIONS.keys() == TARGET_KINDS.keys()
    assert {kind.target for kind in EVIDENCE.values()} == TARGET_KINDS.keys()
    assert {each.config.KIND.name for each in TYPES.values()} == TARGET_KINDS.keys()
