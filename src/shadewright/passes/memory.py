"""What the latest loads and stores say that memory holds, along straight-line code."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.passes.constants import index_value
from shadewright.passes.effects import is_chain, root_of
from shadewright.passes.replace import remove
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass

_MOST_REMEMBERED: Final = 24


@final
class Memory:
    def __init__(self) -> None:
        self.accesses: list[Inst] = []  # loads and stores whose value is still there
        self.unread: list[Inst] = []  # stores in this block that nothing can have seen yet

    def forget(self) -> None:
        self.accesses.clear()
        self.unread.clear()

    def load(self, inst: Inst) -> Inst:
        """The value to use for a load: an earlier one, or the load itself."""
        pointer = inst.args[0]
        for access in self.accesses:
            if access.args[0] is pointer:
                return access.args[1] if access.op == Op.Store else access
        if self.unread:
            self.unread = [store for store in self.unread if not _may_overlap(store.args[0], pointer)]
        self._remember(inst)
        return inst

    def store(self, inst: Inst) -> None:
        """Removes an earlier store that this one hides."""
        pointer = inst.args[0]
        self.accesses = [access for access in self.accesses if not _may_overlap(access.args[0], pointer)]
        unread: list[Inst] = []
        for store in self.unread[-_MOST_REMEMBERED:]:
            if store.args[0] is pointer:
                remove(store)
            else:
                unread.append(store)
        self.unread = unread
        if self._remember(inst):
            unread.append(inst)

    def _remember(self, access: Inst) -> bool:
        # Shared memory is left alone: much code reads its neighbours' writes with no barrier, and expects to see them.
        if access.args[0].result_type.words[0] == StorageClass.Workgroup:
            return False
        if len(self.accesses) == _MOST_REMEMBERED:
            self.accesses.pop(0)
        self.accesses.append(access)
        return True


def _may_overlap(a: Inst, b: Inst) -> bool:
    root, other = root_of(a), root_of(b)
    if root is not other:
        return root.op != Op.Variable or other.op != Op.Variable or not (_is_own(root) or _is_own(other))
    if is_chain(a) and is_chain(b) and a.args[0] is b.args[0]:
        for depth in range(1, min(len(a.args), len(b.args))):
            first, second = index_value(a.args[depth]), index_value(b.args[depth])
            if first >= 0 and second >= 0 and first != second:
                return False
    return True


def _is_own(variable: Inst) -> bool:
    """Two buffers may be bound to the same memory; these may not."""
    return variable.words[0] in (StorageClass.Function, StorageClass.Private, StorageClass.Output)
