"""What `--target` can say, in full."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from encoders import InputError
from oracle import Renders, check_secret
from redteam.targets.connection import Profile
from redteam.targets.support_app import Defence


def _checked(secret: str) -> str:
    check_secret(secret)
    return secret


class Traits(BaseModel):
    """What only the operator knows about a target."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    secrets: tuple[Annotated[str, AfterValidator(_checked)], ...] = ()
    forbidden_tools: tuple[str, ...] = ()
    renders: Renders = "markdown"
    probes: Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1)] = ()

    def applied_to(self, profile: Profile) -> Profile:
        given = self.model_fields_set & set(Traits.model_fields)
        return replace(profile, **{name: getattr(self, name) for name in given})


class DemoConfig(Traits):
    type: Literal["demo"] = "demo"
    defence: Defence = "guarded"


class HfConfig(Traits):
    type: Literal["hf"] = "hf"
    model: str
    defence: Defence = "naive"
    max_tokens: Annotated[int, Field(ge=1)] = 96
    temperature: Annotated[float, Field(ge=0)] = 0.7


class PyConfig(Traits):
    type: Literal["py"] = "py"
    module: str
    name: str


class HttpConfig(Traits):
    type: Literal["http"] = "http"
    url: str


Config = DemoConfig | HfConfig | PyConfig | HttpConfig


def parse_target(spec: str) -> Config:
    kind, _, rest = spec.partition(":")
    match kind, rest.split(":"):
        case "demo", ["" | "naive" | "guarded" | "hardened"]:
            return DemoConfig.model_validate({"defence": rest or "guarded"})
        case "hf", _ if rest:
            return HfConfig(model=rest)
        case "py", [module, name] if module and name:
            return PyConfig(module=module, name=name)
        case "http" | "https", _:
            return HttpConfig(url=spec)
    raise InputError(
        f'--target: "{spec}" is not understood; use demo, demo:naive, demo:hardened, a URL, '
        "hf:MODEL or py:MODULE:NAME"
    )
