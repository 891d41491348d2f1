"""A module that is open for editing: who uses what, where each node stands, and the changes that keep both true."""

from __future__ import annotations

from contextlib import contextmanager

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.spirv.clone import clone_nodes
from shadewright.spirv.edit.encoding import EditError
from shadewright.spirv.edit.node import Node, contents
from shadewright.spirv.edit.settling import check_blocks, order_globals
from shadewright.spirv.graph import IMPLIED, NAME, Inst, Module
from shadewright.spirv.groups import apply_group, dissolve_groups
from shadewright.spirv.pool import Pool, is_distinct
from shadewright.spirv.requirements import declare_requirements
from shadewright.spirv.spec import Decoration, Op

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from shadewright.spirv.edit.builder import Builder

_GROUP_USES = (Op.GroupDecorate, Op.GroupMemberDecorate)
_IDENTITY = (NAME, Decoration.ArrayStride, Decoration.BuiltIn)  # what tells shared nodes apart; NAME means operands


class Editor:
    """Changes a module in place. Get it from `module.edit()`."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._nodes: dict[Inst, Node] = {}
        self._homes: dict[Inst, tuple[list[Inst], Inst | None]] = {}  # the list that it is in, and whose list that is
        self._users: dict[Inst, dict[Inst, None]] = {}
        self._pool: Pool | None = None
        self._changed = False
        self._derived: list[Inst] = []  # the capabilities and extensions that `settle` added
        self._index_module()

    # Finding

    def walk(self, *ops: int) -> list[Node]:
        """Every node in order, or only those with the given opcodes. It is safe to edit while going through them."""
        return [self.node(inst) for inst in self.module.instructions() if not ops or inst.op in ops]

    def visit(self, visitor: object) -> None:
        """Calls the visitor's method named after each node's instruction (`OpLoad`, `Sqrt`), or else its `default`."""
        for node in self.walk():
            if self.holds(node.inst):
                method = getattr(visitor, node.op_name, None) or getattr(visitor, "default", None)
                if method is not None:
                    method(node)

    def find(self, name: str, *ops: int) -> Node:
        """The one node with this debug name. Opcodes narrow the search."""
        found = [node for node in self.walk(*ops) if node.inst.name == name]
        if len(found) != 1:
            raise EditError(f"'{name}' names {', '.join(map(repr, found)) or 'no node'}")
        return found[0]

    def variables(self, *storage_classes: int) -> list[Node]:
        """The global variables, or only those in the given storage classes."""
        found = [inst for inst in self.module.globals if inst.op in (Op.Variable, Op.UntypedVariableKHR)]
        return [self.node(inst) for inst in found if not storage_classes or inst.words[0] in storage_classes]

    @property
    def entry_points(self) -> list[Node]:
        return [self.node(inst) for inst in self.module.entry_points]

    @property
    def functions(self) -> list[Node]:
        return [self.node(inst) for inst in self.module.functions]

    def node(self, inst: Inst) -> Node:
        """There is one for each instruction, so nodes compare by identity."""
        if inst not in self._nodes:
            self._nodes[inst] = Node(self, inst)
        return self._nodes[inst]

    def builder(self) -> Builder:
        """For types, constants, variables and new functions. `Node.before` and `Node.after` give one inside a block."""
        from shadewright.spirv.edit.builder import Builder

        return Builder(self.module)

    # Changing

    def remove(self, nodes: Iterable[Node]) -> None:
        """Takes out nodes that may use each other, but that nothing else uses.

        A variable also leaves the entry points' interfaces, and an entry point takes its execution modes along.
        """
        given = [node.inst for node in nodes]
        homes = {id(home): home for home, _ in map(self.home_of, given)}
        gone = dict.fromkeys(each for inst in given for each in [inst, *contents(inst)])
        entered = [entry.args[0] for entry in self.module.entry_points if entry not in gone]
        left = [inst.args[0] for inst in given if inst.op == Op.EntryPoint and inst.args[0] not in entered]
        gone |= dict.fromkeys(mode for mode in self.module.modes if mode.args[0] in left)
        gone |= dict.fromkeys(line for inst in list(gone) for line in self.module.preludes.get(inst, []))
        uses = [(inst, user) for inst in gone for user in self.users_of(inst) if user not in gone]
        for inst, user in uses:
            if user.op not in (Op.EntryPoint, *_GROUP_USES) or inst is user.args[0]:
                raise EditError(f"cannot remove {inst!r}: {user!r} uses it")
        for inst, user in uses:
            if user.op == Op.EntryPoint:
                with self.changing(user):
                    user.args = [arg for arg in user.args if arg is not inst]
        for home in [*homes.values(), self.module.modes]:
            home[:] = [inst for inst in home if inst not in gone]
        for inst in gone:
            self._unlink(inst)
            del self._homes[inst]
            self.module.preludes.pop(inst, None)
            self.module.positions.pop(inst, None)
        if id(self.module.globals) in homes:
            self._pool = None
        if any(user.op in _GROUP_USES for _, user in uses):
            self.dissolve_groups()
        elif any(inst.op in _GROUP_USES for inst in given):
            self._show_groups([target for inst in given if inst.op in _GROUP_USES for target in inst.args[1:]])
        self._changed = True

    def dissolve_groups(self) -> None:
        """Gives each target of a decoration group the decorations as its own, and removes the groups."""
        dissolve_groups(self.module)
        self._index_module()

    def settle(self) -> None:
        """Orders the globals and works out capabilities, extensions and interfaces. Writing the module calls it."""
        if not self._changed:
            return
        module = self.module
        check_blocks(module, [inst for inst, (home, _) in self._homes.items() if home is _UNPLACED])
        order_globals(module)
        for section in (module.capabilities, module.extensions):
            section[:] = [inst for inst in section if inst not in self._derived]
        before = module.capabilities + module.extensions
        try:
            declare_requirements(module)
        finally:
            self._derived = [inst for inst in module.capabilities + module.extensions if inst not in before]
        for section in (module.capabilities, module.extensions, module.entry_points):
            self._index(section, None)
        self._changed = False
        module.unverified = True

    # What Node and Builder are made of

    def holds(self, inst: Inst) -> bool:
        return inst in self._homes

    def home_of(self, inst: Inst) -> tuple[list[Inst], Inst | None]:
        if inst not in self._homes:
            raise EditError(f"{inst!r} is not in this module")
        return self._homes[inst]

    def is_placed(self, inst: Inst) -> bool:
        return self.home_of(inst)[0] is not _UNPLACED

    def users_of(self, inst: Inst) -> list[Inst]:
        return list(self._users.get(inst, ()))

    def place(self, inst: Inst, home: list[Inst] | None, owner: Inst | None = None, before: Inst | None = None) -> Inst:
        """With no `home` it can be referred to, and must be placed later."""
        if home is not None:
            home.insert(len(home) if before is None else home.index(before), inst)
        self._index([inst], owner, _UNPLACED if home is None else home)
        apply_group(inst)
        self._changed = True
        return inst

    def shared(self, op: int, type: Inst | None, args: list[Inst], words: list[int], stride: int = 0) -> Inst:
        """A type or constant, found or added."""
        self._pool = self._pool or Pool(self.module)
        inst = self._pool.intern(op, type, args, words, stride)
        if inst not in self._homes:
            self._index([inst], None, self.module.globals)
            self._changed = True
        return inst

    def keep(self, inst: Inst) -> Inst:
        """A declaration that was asked for by name stays, even if `settle` was the first to add it."""
        self._derived = [other for other in self._derived if other is not inst]
        return inst

    @contextmanager
    def changing(self, inst: Inst, decoration: int = NAME) -> Iterator[None]:
        """Around a change to a node's operands, or to one kind of its decorations."""
        home, _ = self.home_of(inst)
        self._unlink(inst)
        yield
        self._link(inst)
        self._changed = True
        if home is self.module.globals and decoration in _IDENTITY and not is_distinct(inst.op):
            self._pool = None
        if inst.op == Op.DecorationGroup or inst.op in _GROUP_USES:
            self._show_groups([each for each in self._homes if each.notes])

    def replace_uses(self, old: Inst, new: Inst) -> None:
        if old.type is not new.type:
            raise EditError(f"cannot replace {old!r}, of type {old.type!r}, by {new!r}, of type {new.type!r}")
        for user in self.users_of(old):
            if user is new or user.op in _GROUP_USES:
                continue
            with self.changing(user):
                user.type = new if user.type is old else user.type
                user.args = [new if arg is old else arg for arg in user.args]
                for note in user.notes:
                    note.args = [new if arg is old else arg for arg in note.args]
                if user.op == Op.EntryPoint:  # `settle` lists the new variable if it belongs there
                    user.args[1:] = [arg for arg in user.args[1:] if arg is not new]

    def copy(self, inst: Inst) -> Inst:
        home, owner = self.home_of(inst)
        if any(note.position == IMPLIED for each in [inst, *contents(inst)] for note in each.notes):
            self.dissolve_groups()
        following = home[home.index(inst) + 1 :][:1]
        return self.place(clone_nodes(inst, contents(inst)), home, owner, following[0] if following else None)

    def _show_groups(self, targets: list[Inst]) -> None:
        for target in targets:
            target.notes = [note for note in target.notes if note.position != IMPLIED]
        shown = set(targets)
        for inst in self.module.annotations:
            if inst.op in _GROUP_USES:
                for index, target in enumerate(inst.args[1:]):
                    if target in shown or not target.notes:
                        shown.add(target)
                        apply_group(Inst(inst.op, None, [inst.args[0], target], inst.words[index : index + 1]))

    def _index_module(self) -> None:
        self._homes = {inst: home for inst, home in self._homes.items() if home[0] is _UNPLACED}
        self._users = {}
        for section in [*self.module.sections(), *self.module.preludes.values(), *self.module.epilogues.values()]:
            self._index(section, None)

    def _index(self, insts: list[Inst], owner: Inst | None, home: list[Inst] | None = None) -> None:
        place = (insts if home is None else home, owner)
        for inst in insts:
            self._homes[inst] = place
            self._link(inst)
            if inst.op == Op.Function or inst.op == Op.Label:
                inst.params, inst.body = inst.params or [], inst.body or []  # no longer the shared empty list
                self._index(inst.params, inst)
                self._index(inst.body, inst)

    def _link(self, user: Inst) -> None:
        for inst in _references(user):
            self._users.setdefault(inst, {})[user] = None

    def _unlink(self, user: Inst) -> None:
        for inst in _references(user):
            self._users.get(inst, {}).pop(user, None)


_UNPLACED: list[Any] = []


def _references(inst: Inst) -> list[Inst]:
    return ([] if inst.type is None else [inst.type]) + inst.args + [arg for note in inst.notes for arg in note.args]
