"""Keep variables in registers, and count few references, so that LLVM has less to undo.

numba keeps in memory each variable that outlives a block, copies it whole at each use, and counts a reference
to each array in it. Here a variable is *fixed* if its one assignment comes before each use on every path.
A view or a member of fixed variables *borrows* their references, and so does an argument. Any other variable
*owns* its references, until it is assigned again or the function returns.
"""

import operator
from typing import Any

from numba.core import analysis, cgutils, ir, lowering, types

_VIEWS = {"getitem", "static_getitem", "getiter", "iternext", "pair_first", "exhaust_iter", "build_tuple"}


class Lower(lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        graph = analysis.compute_cfg_from_blocks(self.blocks)
        self._order = graph.topo_order()
        self._fixed = _fixed_variables(self.blocks, self._order, graph.dominators())
        self._registers: dict[str, Any] = {}
        self._owners = dict.fromkeys(
            statement.target.name
            for label in self._order
            for statement in self.blocks[label].find_insts(ir.Assign)
            if self.context.enable_nrt and self._is_counted(statement.target) and not self._borrows(statement)
        )

    def lower_function_body(self) -> Any:
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in self._order}
        self.pre_lower()
        entry = self.builder.basic_block
        for label in self._order:
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.blocks[label].body:
                self.loc = statement.loc
                self.lower_inst(statement)
        return entry

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.Assign):
            self._assign(inst)
            return
        if isinstance(inst, ir.Return):
            for name in self._owners:
                if name != inst.value.name:
                    self.decref(self.typeof(name), self.builder.load(self.getvar(name)))
        super().lower_inst(inst)

    def _assign(self, statement: Any) -> None:
        name, counts = statement.target.name, self.context.enable_nrt
        if counts and name not in self._owners and self._is_counted(statement.target):
            self.context.enable_nrt = False
        value = self.lower_assign(self.typeof(name), statement)
        self.context.enable_nrt = counts
        if name in self._owners:
            self.decref(self.typeof(name), self.builder.load(self.getvar(name)))
        if name in self._owners or name not in self._fixed:
            self.builder.store(value, self.getvar(name))
        if name in self._fixed:
            self._registers[name] = value

    def loadvar(self, name: str) -> Any:
        return self._registers[name] if name in self._fixed else self.builder.load(self.getvar(name))

    def getvar(self, name: str) -> Any:
        if name not in self.varmap:
            self.varmap[name] = cgutils.alloca_once(
                self.builder, self.context.get_value_type(self.typeof(name))
            )
        return self.varmap[name]

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """Only a power has code for a constant operand, and numba is slow to find none for the rest."""
        if op not in (operator.pow, operator.ipow):
            expr.static_lhs = expr.static_rhs = ir.UNDEFINED
        return super().lower_binop(resty, expr, op)

    def _is_counted(self, variable: Any) -> bool:
        return bool(self.context.data_model_manager[self.typeof(variable.name)].contains_nrt_meminfo())

    def _borrows(self, statement: Any) -> bool:
        value = statement.value
        if statement.target.name not in self._fixed:
            return False
        if not isinstance(value, ir.Expr | ir.Var):
            return isinstance(value, ir.Arg) or _is_of_arrays(self.typeof(statement.target.name))
        lenders = list(filter(self._is_counted, [value] if isinstance(value, ir.Var) else value.list_vars()))
        if not all(each.name in self._fixed and _is_of_arrays(self.typeof(each.name)) for each in lenders):
            return False
        if isinstance(value, ir.Var):
            return True
        if value.op == "call":
            callee = self.typeof(value.func.name)
            return isinstance(callee, types.NamedTupleClass) or getattr(callee, "typing_key", 0) in (
                enumerate,
                zip,
            )
        if value.op == "getattr":
            return isinstance(self.typeof(value.value.name), types.BaseTuple)
        if value.op == "getitem" and self._is_counted(value.index):
            return False  # An array of indices makes a copy.
        return value.op in _VIEWS


def _is_of_arrays(kind: Any) -> bool:
    """Unlike a list, it holds on to all that it gives out."""
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_of_arrays, kind))
    if isinstance(kind, types.Pair):
        return _is_of_arrays(kind.first_type)
    if isinstance(kind, types.EnumerateType):
        return _is_of_arrays(kind.source_type)
    if isinstance(kind, types.ZipType):
        return all(map(_is_of_arrays, kind.source_types))
    return isinstance(kind, types.Array | types.ArrayIterator | types.Number | types.Boolean | types.Record)


def _fixed_variables(blocks: Any, order: list[int], dominators: dict[int, set[int]]) -> set[str]:
    homes: dict[str, int] = {}
    loose: set[str] = set()
    for label in order:
        for statement in blocks[label].body:
            used = [each.name for each in statement.list_vars()]
            if is_assignment := isinstance(statement, ir.Assign):
                used.remove(statement.target.name)
            loose.update(name for name in used if homes.get(name) not in dominators[label])
            if is_assignment:
                if statement.target.name in homes:
                    loose.add(statement.target.name)
                homes[statement.target.name] = label
    return homes.keys() - loose
