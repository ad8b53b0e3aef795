"""Adding roles to a trained model."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ..errors import PnmaError
from ..memory.store import UNLABELLED
from ..network import PnmaNetwork
from ..roles.slips import meant_role
from ..roles.stacks import MultiHopAttention
from ..roles.tagger import Tagger
from ..roles.tags import TagScheme

# A new tag starts with the scores of the tag that it is modelled on, less this much.
_HANDICAP = 3.0


def check_new_roles(known: Iterable[str], roles: Iterable[str]) -> None:
    """Refuses a role that is a slip for a known one, or for another new one."""
    names = set(known)
    for role in sorted(roles):
        if meant := meant_role(role, names):
            raise PnmaError(f"the data has the role {role}, which the model writes {meant}")
        names.add(role)


def add_roles(model: PnmaNetwork, nearest: dict[str, str]) -> None:
    """Gives the model tags for new roles, in place. Each starts as a less likely copy of its `nearest` known role."""
    old, config = model.scheme, model.config
    config.roles = [*config.roles, *nearest]
    model.scheme = new = TagScheme(config.style, config.roles, config.boundary_tags)
    names = [name.removesuffix(role) + nearest[role] if role in nearest else name for name, role in _named(new)]
    sources = torch.tensor([old.ids[name] for name in names], device=model.device)
    is_new = sources.new_tensor([name not in old.ids for name in new.names])

    def widened(tagger: Tagger) -> Tagger:
        wider = Tagger(model.stack.size, new, config).to(model.device)
        _copy_by_tag(tagger, wider, sources)
        wider.classifier.bias.data -= _HANDICAP * config.temperature * is_new
        return wider

    model.tagger = widened(model.tagger)
    if model.attention is not None:
        attention = MultiHopAttention(model.stack.size, config, len(new)).to(model.device)
        _copy_by_tag(model.attention, attention, sources)
        model.attention = attention
    if model.memory is not None:
        model.memory.widen(new, widened)
        # The last row is where UNLABELLED, which is -1, points.
        renumbered = model.memory.store.tags.new_tensor([*(new.ids[name] for name in old.names), UNLABELLED])
        model.memory.store.tags = renumbered[model.memory.store.tags.long()]


def _named(scheme: TagScheme) -> list[tuple[str, str]]:
    return [(name, role or "") for name, role in zip(scheme.names, scheme.roles, strict=True)]


@torch.no_grad()
def _copy_by_tag(narrow: nn.Module, wide: nn.Module, sources: Tensor) -> None:
    """Fills the parameters of `wide`. Along each dimension that has grown, a tag gets the values of its source."""
    for name, parameter in wide.named_parameters():
        values: Tensor = narrow.get_parameter(name)
        for dimension, size in enumerate(parameter.shape):
            if values.shape[dimension] != size:
                values = values.index_select(dimension, sources)
        parameter.copy_(values)
