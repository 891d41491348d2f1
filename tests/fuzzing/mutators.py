"""Small random changes to an input. Each takes the bytes, a `random.Random` and the seeds to borrow from."""

import functools
import re

_TOKEN = re.compile(rb"\s*(?:\d[\w.]*|[%#]?\w+|\"[^\"\n]*\"|<<=|>>=|[-+*/%<>=!&|^]=|\+\+|--|&&|\|\||<<|>>|##|\S|\Z)")
_PIECE = re.compile(rb"[^;{}\n]*[;{}\n]|[^;{}\n]+")
_ODD_BYTES = [b"\0", b"\xff", b"\x80", b"\r", b"\n", b"\\\n", b"\\", b'"', b"'", b"/*", b"//", b"#", b"\xef\xbb\xbf"]
NUMBERS = "0 1 2 3 4 5 7 16 31 32 33 64 255 65536 -1 2147483647 2147483648 4294967295 4294967296 99999999999999999999"
OPERATORS = "+ - * / % << >> & | ^ == != < >= && || = += *= <<= , ? : ! ~ ++ -- . [ ] ( ) { } ;"


def mutate_bytes(data, rng, seeds):
    at = rng.randrange(len(data) + 1)
    end = at + rng.choice([1, 1, 2, 4, 16])
    match rng.randrange(7):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[end:]
        case 2:
            return data[:at] + rng.choice(_ODD_BYTES) + data[at:]
        case 3:
            return data[:at] + rng.randbytes(1) + data[at + 1 :]
        case 4:
            return data[:at] + bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1]) + data[at + 1 :]
        case 5:
            return data[:at] + data[at:end] * rng.choice([2, 3, 300]) + data[end:]
    other = rng.choice(seeds)
    return data[:at] + other[rng.randrange(len(other)) :]


@functools.lru_cache(4096)
def _tokens(data):
    """Each with the white space before it."""
    return _TOKEN.findall(data)


def token_mutator(*groups):
    """A mutator for text. A group is a string of words that can stand in each other's place."""
    pools = [group.encode().split() for group in (*groups, NUMBERS, OPERATORS)]
    pools_of = {}
    for pool in pools:
        for word in pool:
            pools_of.setdefault(word, []).append(pool)

    def mutate(data, rng, seeds):
        roll = rng.random()
        if roll < 0.06:
            return mutate_bytes(data, rng, seeds)
        if roll < 0.26:
            return _mutate_statements(data, rng, seeds)
        tokens = list(_tokens(data))
        at = rng.randrange(len(tokens))
        if roll < 0.62:  # a word of the same kind often keeps the input valid
            for _ in range(30):
                if tokens[at].strip() in pools_of:
                    break
                at = rng.randrange(len(tokens))
        old = tokens[at]
        word = old.strip()
        space = old[: len(old) - len(word)] or b" "
        if roll < 0.62:
            new = rng.choice(rng.choice(pools_of.get(word, pools)))
            if roll < 0.36 and word[:1].isalpha():
                return re.sub(rb"\b" + re.escape(word) + rb"\b", lambda _: new, data)
            tokens[at] = space + new
        elif roll < 0.76:
            others = _tokens(rng.choice([data, data, rng.choice(seeds)]))
            alike = [token for token in others if token.strip()[:1].isalpha() == word[:1].isalpha()]
            tokens[at] = space + rng.choice(alike or others).strip()
        elif roll < 0.82:
            del tokens[at : at + rng.choice([1, 1, 2, 4])]
        elif roll < 0.92:
            tokens[at] = space + rng.choice(rng.choice([pools[0], rng.choice(pools)])) + b" " + word
        elif roll < 0.97:
            tokens[at] += rng.choice([b"[0]", b"[2]", b"[]", b".x", b".xy", b".length()", b"++", b"()"])
        else:
            span = tokens[at : at + rng.randint(1, 6)]
            tokens[at:at] = span * rng.choice([1, 1, 2, 300])
        return b"".join(tokens)

    return mutate


def _mutate_statements(data, rng, seeds):
    """Drops, repeats, moves or borrows a statement or a line."""
    pieces = _PIECE.findall(data) or [b""]
    action = rng.randrange(4)
    if action < 2:
        piece = pieces.pop(rng.randrange(len(pieces))) * action
    else:
        piece = rng.choice(pieces if action == 2 else _PIECE.findall(rng.choice(seeds)))
    pieces.insert(rng.randint(0, len(pieces)), piece)
    return b"".join(pieces)
