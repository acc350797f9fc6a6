"""Remember the type of each call. numba works it out in each round of inference, and again to lower it."""

from typing import Any, NamedTuple

from numba.core import types, typing
from numba.core.datamodel import models, register_default
from numba.core.targetconfig import ConfigStack

from treegraft.models.compiling.arrays import Code, allocation
from treegraft.models.compiling.calls import of_numbers


class TypingContext(typing.Context):
    def init(self) -> None:
        self._members: dict[tuple[Any, str], Any] = {}

    def load_additional_registries(self) -> None:
        if not self._registries:
            super().load_additional_registries()

    def find_matching_getattr_template(self, typ: Any, attr: str) -> Any:
        if (typ, attr) not in self._members:
            self._members[typ, attr] = super().find_matching_getattr_template(typ, attr)
        return self._members[typ, attr]

    def _resolve_user_function_type(self, func: Any, args: Any, kws: Any, literals: Any = None) -> Any:
        function = self._lookup_global(func) or func
        if isinstance(function, _Function | types.Dispatcher):
            return function.get_call_type(self, args, kws)
        return super()._resolve_user_function_type(func, args, kws, literals)

    def _insert_global(self, gv: Any, gty: Any) -> None:
        super()._insert_global(gv, _Function(gty.templates) if type(gty) is types.Function else gty)


class _Function(types.Function):
    def __init__(self, templates: Any) -> None:
        super().__init__(templates)
        self._calls: dict[Any, Any] = {}

    def augment(self, other: Any) -> Any:
        return _Function(self.templates + other.templates)

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        call = ConfigStack().top().nrt, *args, *dict(kws).items()
        if call not in self._calls:
            self._calls[call] = self._resolve(context, args, kws)
        signature, self._impl_keys[signature.args] = self._calls[call]
        return signature

    def _resolve(self, context: Any, args: Any, kws: Any) -> tuple[Any, Any]:
        """A signature, and the key of its code."""
        function = self.typing_key
        if args and not kws and (own := allocation(function, args) or of_numbers(context, function, args)):
            return own[0](*map(types.unliteral, args)), _Own(own[1])
        signature = super().get_call_type(context, args, kws)
        return signature, self._impl_keys[signature.args]


class _Own(NamedTuple):
    code: Code


def own_code(function: Any, signature: Any) -> Code | None:
    """For a call that was typed here and not by numba."""
    key = function._impl_keys.get(signature.args) if isinstance(function, _Function) else None
    return key.code if isinstance(key, _Own) else None


register_default(_Function)(models.OpaqueModel)
