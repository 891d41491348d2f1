"""Templates of structs, functions, aliases and variables. An instance is the template's text, parsed and checked anew
in a scope that holds its arguments."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.expressions import as_type_spec
from shadewright.front.hlsl.context import Context, Routine, Scope, Template
from shadewright.front.hlsl.conversions import convert
from shadewright.front.hlsl.functions import complete, same_parameters, signature_of
from shadewright.front.hlsl.lookup import TEMPLATE_MARK, find, find_in
from shadewright.front.hlsl.nodes import unsigned
from shadewright.front.hlsl.numerics import height_of, scalar_of, settled_type, shaped, width_of
from shadewright.front.hlsl.objects import arguments_key, spelled_arguments
from shadewright.front.hlsl.records import fill_struct, new_struct
from shadewright.front.hlsl.specs import resolve_type, scope_of, template_arguments
from shadewright.front.hlsl.syntax import Group, TemplateDeclaration, Typedef
from shadewright.front.limits import MAX_OVERLOADS
from shadewright.front.symbols import Function, Symbol, TypeName, Variable
from shadewright.front.syntax import Declaration, Expr, FunctionDeclaration, Name, Stmt, TypeSpec
from shadewright.front.types import ARRAY, ERROR, MATRIX, SCALAR, TEXT, Type
from shadewright.source.diagnostics import Diagnostics, failure
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass

Arguments = dict[str, Type | Expr]
MAX_DEPTH: Final = 64
MAX_NESTING: Final = 512  # levels of syntax, in all the templates that are being instantiated at once


def _declared_path(pattern: Stmt) -> TypeSpec | None:
    """The name that a template declares, with its scope and the arguments that it specialises."""
    if isinstance(pattern, FunctionDeclaration):
        return pattern.path or TypeSpec(pattern.token)
    declaration = pattern.declaration if isinstance(pattern, Typedef) else pattern
    if not isinstance(declaration, Declaration):
        return None
    if declaration.declarators:
        return declaration.declarators[0].path or TypeSpec(declaration.declarators[0].token)
    return declaration.spec


def declare_template(context: Context, declaration: TemplateDeclaration) -> None:
    path = _declared_path(declaration.pattern)
    if not context.is_modern or path is None:
        context.error(declaration.token, "templates need HLSL 2021" if path else "this cannot be a template")
        return
    scope: Scope | None = context.scope
    if path.scope is not None:
        outer = find(context, path.scope.token.text)
        if isinstance(outer, Template):
            outer.late_members.append(declaration)
            outer.nesting = max(outer.nesting, declaration.nesting)
            for instance in list(outer.instances.values()):
                if isinstance(instance, Scope):
                    _define_late_member(context, outer, declaration, instance)
            return
        scope = scope_of(context, path.scope)
    if scope is None:
        return
    is_function = isinstance(declaration.pattern, FunctionDeclaration)
    key = path.token.text + (TEMPLATE_MARK if is_function else "")
    template = find_in(scope, key) if path.arguments is not EMPTY else scope.symbols.get(key)
    if not isinstance(template, Template):
        if path.arguments is not EMPTY or template is not None:
            context.error(path.token, f"'{path.token.text}' is not a template")
            return
        template = scope.symbols[key] = Template(path.token.text, path.token, scope)
        template.is_function = is_function
        context.has_templates = True
    template.nesting = max(template.nesting, declaration.nesting)
    if len(template.declarations) >= MAX_OVERLOADS:
        raise failure(f"a template has at most {MAX_OVERLOADS} overloads or specialisations", path.token)
    if is_function and declaration.parameters:
        _add_function(context, template, declaration)
    elif not is_function and path.arguments is not EMPTY and not declaration.parameters:
        _add_explicit(context, template, declaration, path.token)
    elif is_function or path.arguments is not EMPTY or not template.declarations:
        template.declarations.append(declaration)
    else:
        _inherit_defaults(template.declarations[0], declaration)
        template.declarations[0] = declaration


def _add_explicit(context: Context, template: Template, declaration: TemplateDeclaration, token: Token) -> None:
    primary = _primary(context, token, template, template_arguments(context, _specialized(context, declaration)))
    if primary is not None:
        template.explicit[arguments_key(primary.arguments)] = declaration


def _primary(context: Context, token: Token, template: Template, given: list[Type | Expr]) -> Scope | None:
    primary = _bound(context, template, template.declarations[0], given, {})
    if primary is None and not any(argument is ERROR for argument in given):
        problem = context.error(token, f"the template '{template.name}' does not take <{spelled_arguments(given)}>")
        problem.note("it is declared here", template.token)
    return primary


def _inherit_defaults(earlier: TemplateDeclaration, later: TemplateDeclaration) -> None:
    for old, new in zip(earlier.parameters, later.parameters, strict=False):
        new.default_position = max(new.default_position, old.default_position)


def _outline(declaration: TemplateDeclaration) -> list[str]:
    """Equal for a function template's announcement and its definition."""
    pattern = declaration.pattern
    assert isinstance(pattern, FunctionDeclaration)
    own = {parameter.token.text: str(index) for index, parameter in enumerate(declaration.parameters)}
    names = [parameter.spec.token.text for parameter in pattern.parameters if parameter.spec is not None]
    return [str(len(declaration.parameters)), *[own.get(name, name) for name in names]]


def _add_function(context: Context, template: Template, declaration: TemplateDeclaration) -> None:
    for index, earlier in enumerate(template.declarations):
        is_announced = isinstance(earlier.pattern, FunctionDeclaration) and earlier.pattern.body is None
        if is_announced and _outline(earlier) == _outline(declaration):
            _inherit_defaults(earlier, declaration)
            template.declarations[index] = declaration
            for key, function in template.functions.items():
                routine = context.routines[function]
                if key.startswith(f"{index} "):
                    scope = _bound(context, template, declaration, routine.scope.arguments, {})
                    if scope is not None:
                        complete(routine, _signature(context, template, declaration, scope))
                        context.waiting += [routine] if routine.is_queued else []
            return
    template.declarations.append(declaration)


def _bound(
    context: Context, template: Template, declaration: TemplateDeclaration, given: list[Type | Expr], deduced: Arguments
) -> Scope | None:
    """A scope in which the parameters stand for these arguments, or None if they do not fit."""
    scope = Scope("", None, template.scope)
    scope.is_instance = True
    scope.arguments = []
    frame = context.enter(scope)
    for index, parameter in enumerate(declaration.parameters):
        token = parameter.token
        argument = given[index] if index < len(given) else deduced.get(token.text)
        if argument is None and parameter.default_position >= 0:
            parser = context.parser_at(parameter.default_position)
            argument = template_arguments(context, [parser.type_or_value(True)])[0]
            context.grow(token, parser.position - parameter.default_position)
        if isinstance(argument, Type) and parameter.spec is None and argument is not ERROR and argument is not TEXT:
            scope.symbols[token.text] = TypeName(token.text, token, argument)
        elif isinstance(argument, Expr) and parameter.spec is not None and argument.type.kind == SCALAR:
            type = resolve_type(context, context.parser_at(parameter.position).type_spec())
            if type.kind != SCALAR:
                break
            argument = convert(context, argument, type)
            constant = scope.symbols[token.text] = Variable(token.text, token, type, StorageClass.Private)
            constant.is_const, constant.value = True, argument.value
        else:
            break
        scope.arguments.append(argument)
    context.leave(frame)
    return scope if len(scope.arguments) == len(declaration.parameters) >= len(given) else None


def _arguments_of(context: Context, type: Type, name: str) -> list[Type | Expr]:
    """What the template of this name was given to make this type."""
    token = context.source.tokens[0]
    if type.kind <= MATRIX:
        sizes = [unsigned(token, size) for size in (height_of(type), width_of(type)) if size]
        return [shaped(scalar_of(type), 0, 0), *sizes] if name == ["", "vector", "matrix"][len(sizes)] else EMPTY
    if type.kind == ARRAY:
        return [type.element, unsigned(token, type.length)]
    made, scope = context.objects.get(type), context.scopes.get(type)
    if made is not None:
        return [made.content] if made.name.endswith(name) else EMPTY
    while scope is not None and (scope.template is None or scope.template.name != name):
        scope = scope.base
    return scope.arguments if scope is not None else EMPTY


def _deduce(context: Context, pattern: Expr, sizes: list[Expr], actual: Type | Expr, found: Arguments) -> None:
    """Notes what each name in the pattern would have to be. `sizes` are further array dimensions around it."""
    if isinstance(actual, Expr):
        if isinstance(pattern, Name):
            found.setdefault(pattern.token.text, actual)
        return
    spec = pattern if isinstance(pattern, TypeSpec) else as_type_spec(pattern)
    if spec is None:
        return
    for size in sizes + spec.dimensions:
        if actual.kind != ARRAY:
            return
        _deduce(context, size, EMPTY, unsigned(size.token, actual.length), found)
        actual = actual.element
    if spec.arguments is not EMPTY:
        for inner, argument in zip(spec.arguments, _arguments_of(context, actual, spec.token.text), strict=False):
            _deduce(context, inner, EMPTY, argument, found)
    elif spec.scope is None:
        found.setdefault(spec.token.text, actual)


def _parsed(context: Context, declaration: TemplateDeclaration) -> Stmt:
    context.grow(declaration.token, declaration.size)
    return context.parser_at(declaration.position).declaration()


def _spells(context: Context, written: list[Expr], scope: Scope, arguments: list[Type | Expr]) -> bool:
    """Whether the arguments of a specialisation are these."""
    frame, diagnostics = context.enter(scope), context.diagnostics
    context.diagnostics = Diagnostics()  # one that cannot be substituted is just not chosen
    own = template_arguments(context, written)
    context.diagnostics = diagnostics
    context.leave(frame)
    return arguments_key(own) == arguments_key(arguments[: len(own)])


def _specialized(context: Context, declaration: TemplateDeclaration) -> list[Expr]:
    path = _declared_path(_parsed(context, declaration))
    return path.arguments if path is not None else EMPTY


def _most_special(context: Context, template: Template, primary: Scope) -> tuple[TemplateDeclaration, Scope]:
    explicit = template.explicit.get(arguments_key(primary.arguments))
    if explicit is not None:
        return explicit, _bound(context, template, explicit, EMPTY, {}) or primary
    best = template.declarations[0], primary
    least = 1 << 30
    for declaration in template.declarations[1:]:
        patterns = _specialized(context, declaration)
        found: Arguments = {}
        for pattern, argument in zip(patterns, primary.arguments, strict=False):
            _deduce(context, pattern, EMPTY, argument, found)
        scope = _bound(context, template, declaration, EMPTY, found)
        names = [parameter.token.text for parameter in declaration.parameters]
        open_patterns = [each for each in patterns if isinstance(each, Name) and each.token.text in names]
        freedom = len(open_patterns) * 64 + len(names)
        if (
            scope is not None
            and freedom < least
            and _spells(context, _specialized(context, declaration), scope, primary.arguments)
        ):
            best, least = (declaration, scope), freedom
    return best


def _descend(context: Context, token: Token, template: Template) -> None:
    context.instantiating += 1
    context.template_nesting += template.nesting
    context.grow(token, len(template.declarations))
    if context.instantiating > MAX_DEPTH:
        raise failure(f"templates instantiate each other more than {MAX_DEPTH} levels deep", token)
    if context.template_nesting > MAX_NESTING:
        raise failure(f"the templates that this needs are nested too deeply: the limit is {MAX_NESTING} levels", token)


def _ascend(context: Context, template: Template) -> None:
    context.instantiating -= 1
    context.template_nesting -= template.nesting


def instantiate(context: Context, token: Token, template: Template, given: list[Type | Expr]) -> Symbol:
    """Of a struct, alias or variable."""
    _descend(context, token, template)
    primary = _primary(context, token, template, given)
    instance: Symbol | None = None
    if primary is not None:
        key = arguments_key(primary.arguments)
        instance = template.instances.get(key) or _new_instance(context, token, template, primary, key)
        if instance is None:
            context.error(token, f"the template '{template.name}' declares nothing of that name")
    _ascend(context, template)
    return instance or TypeName(token.text, token, ERROR)


def _new_instance(context: Context, token: Token, template: Template, primary: Scope, key: str) -> Symbol | None:
    declaration, scope = _most_special(context, template, primary)
    pattern = _parsed(context, declaration)
    group = pattern.spec.body if isinstance(pattern, Declaration) and pattern.spec is not None else None
    name = f"{template.name}<{spelled_arguments(primary.arguments)}>"
    first = len(context.diagnostics.items)
    if isinstance(group, Group):
        struct = template.instances[key] = new_struct(context, group, name, scope)
        struct.type.output_name = template.name
        struct.template, struct.arguments = template, primary.arguments
        scope.symbols[template.name] = struct
        fill_struct(context, group, struct)
        for late in template.late_members:
            _define_late_member(context, template, late, struct)
    else:
        frame = context.enter(scope)
        context.check_declaration(pattern)
        context.leave(frame)
        if template.name in scope.symbols:
            template.instances[key] = scope.symbols[template.name]
    for diagnostic in context.diagnostics.items[first:]:
        if len(diagnostic.notes) < 4:
            diagnostic.note(f"in {name}, which is needed here", token)
    return template.instances.get(key)


def _define_late_member(context: Context, template: Template, declaration: TemplateDeclaration, struct: Scope) -> None:
    """If it was written for the primary template or specialisation that this instance came from."""
    owner = _declared_path(_parsed(context, declaration))
    assert owner is not None and owner.scope is not None and struct.parent is not None
    if len(declaration.parameters) not in (0, len(struct.parent.arguments)):
        return
    found: Arguments = {}
    for pattern, argument in zip(owner.scope.arguments, struct.arguments, strict=False):
        _deduce(context, pattern, EMPTY, argument, found)
    scope = _bound(context, template, declaration, EMPTY, found)
    if scope is not None and _spells(context, owner.scope.arguments, scope, struct.arguments):
        frame = context.enter(scope)
        context.check_declaration(_parsed(context, declaration))
        context.leave(frame)


def _signature(context: Context, template: Template, declaration: TemplateDeclaration, scope: Scope) -> Routine:
    pattern = _parsed(context, declaration)
    assert isinstance(pattern, FunctionDeclaration)
    pattern.path = None
    frame = context.enter(scope)
    routine = signature_of(context, pattern, template.scope)
    context.leave(frame)
    return routine


def function_candidates(
    context: Context, token: Token, template: Template, given: list[Type | Expr], arguments: list[Expr]
) -> list[Function]:
    """The instances whose template arguments can be told from a call. Their bodies wait until one is chosen."""
    _descend(context, token, template)
    candidates: list[Function] = []
    diagnostics = context.diagnostics
    for index, declaration in enumerate(template.declarations):
        pattern = declaration.pattern
        if not declaration.parameters or not isinstance(pattern, FunctionDeclaration):
            continue
        found: Arguments = {}
        # A literal decides only if nothing else does.
        pairs = sorted(zip(pattern.parameters, arguments, strict=False), key=lambda pair: _is_literal(pair[1]))
        for parameter, argument in pairs:
            if parameter.spec is not None:
                sizes = parameter.declarators[0].dimensions if parameter.declarators else EMPTY
                _deduce(context, parameter.spec, sizes, settled_type(argument.type), found)
        context.diagnostics = Diagnostics()  # one that cannot be substituted is just no candidate
        scope = _bound(context, template, declaration, given, found)
        if scope is not None:
            key = f"{index} {arguments_key(scope.arguments)}"
            function = template.functions.get(key) or _new_function(context, template, declaration, scope)
            if not context.diagnostics.errors:
                candidates.append(function)
                template.functions[key] = function
        context.diagnostics = diagnostics
    _ascend(context, template)
    return candidates


def _is_literal(expr: Expr) -> bool:
    return settled_type(expr.type) is not expr.type


def _new_function(context: Context, template: Template, declaration: TemplateDeclaration, scope: Scope) -> Function:
    routine = _signature(context, template, declaration, scope)
    pattern = declaration.pattern
    assert isinstance(pattern, FunctionDeclaration)
    names = [parameter.token.text for parameter in declaration.parameters]
    routine.generality = 1 + len([p for p in pattern.parameters if p.spec is not None and p.spec.token.text in names])
    for special in template.declarations:
        if not special.parameters and _spells(context, _specialized(context, special), scope, scope.arguments):
            own = _signature(context, template, special, scope)
            if same_parameters(own, routine) and own.function.result is routine.function.result:
                complete(routine, own)
    return routine.function
