"""The kinds of things that a name can stand for, and what each feature of the protocol calls them."""

from __future__ import annotations

from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Item
from lsprotocol.types import SymbolKind as Symbol


class Kind(NamedTuple):
    symbol: Symbol
    completion: Item
    token_type: str


KINDS = {
    "variable": Kind(Symbol.Variable, Item.Variable, "variable"),
    "constant": Kind(Symbol.Constant, Item.Constant, "variable"),
    "parameter": Kind(Symbol.Variable, Item.Variable, "parameter"),
    "field": Kind(Symbol.Field, Item.Field, "property"),
    "function": Kind(Symbol.Function, Item.Function, "function"),
    "method": Kind(Symbol.Method, Item.Method, "method"),
    "struct": Kind(Symbol.Struct, Item.Struct, "struct"),
    "block": Kind(Symbol.Interface, Item.Interface, "interface"),
    "type": Kind(Symbol.Class, Item.Class, "type"),
    "type parameter": Kind(Symbol.TypeParameter, Item.TypeParameter, "typeParameter"),
    "enum": Kind(Symbol.Enum, Item.Enum, "enum"),
    "enumerator": Kind(Symbol.EnumMember, Item.EnumMember, "enumMember"),
    "namespace": Kind(Symbol.Namespace, Item.Module, "namespace"),
    "technique": Kind(Symbol.Object, Item.Module, "namespace"),
    "macro": Kind(Symbol.Constant, Item.Constant, "macro"),
    "keyword": Kind(Symbol.Key, Item.Keyword, "keyword"),
    "attribute": Kind(Symbol.Property, Item.Property, "decorator"),
    "semantic": Kind(Symbol.EnumMember, Item.EnumMember, "enumMember"),
    "value": Kind(Symbol.String, Item.Value, "string"),
    "file": Kind(Symbol.File, Item.File, "string"),
    "folder": Kind(Symbol.File, Item.Folder, "string"),
}
