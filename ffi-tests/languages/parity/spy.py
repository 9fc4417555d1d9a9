"""A library that stands in front of medvox, and prints each option that it is given as `Struct.option NUMBER...`."""

from native import build

from options_model import Kind, Option, Options

#: The spatial axes of every image and grid that it is shown.
AXES = 3

OPENING = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define SHOW(name, is_given, count, value) do {                                        \
  printf("%s", name);                                                                  \
  if (is_given) for (size_t i = 0; i < (count); ++i) printf(" %.17g", (double)(value)); \
  else printf(" absent");                                                              \
  printf("\n");                                                                        \
  fflush(stdout);                                                                      \
} while (0)
"""


def settings_of_a_call(header):
    """`medvox_call`, as if it were an options struct. Its callback is left to the caller, who can see it run."""
    fields = header.structs["medvox_call"]
    names = [name for name in fields if name not in ("struct_size", "progress", "progress_data", "reserved")]
    return Options("medvox_call", tuple(Option(name, Kind.NUMBER, fields[name].name, "") for name in names), ())


def _show(struct, option):
    field = f"o->{option.name}"
    match option.kind:
        case Kind.LIST:
            parts = field, f"o->{option.count} * {option.width}", f"{field}[i]"
        case Kind.PER_AXIS:
            parts = field, AXES, f"{field}[i]"
        case Kind.REGIONS:
            parts = "o->region_sizes", "o->region_count", "o->region_sizes[i]"
        case Kind.FILL:
            parts = 1, 1, "o->fill + o->fill_integer"
        case _:
            parts = f"o->{option.presence}" if option.presence else 1, 1, "(size_t)" * (option.type == "void") + field
    return f'SHOW("{struct.name}.{option.name}", {", ".join(map(str, parts))});'


def _stand_in(name, function, structs):
    """Every pointer is a `void *` here, and the header's own declaration is renamed out of the way."""
    parameters = function.parameters
    types = ["void*" if kind.pointers else kind.name for kind in parameters.values()]
    yield f"int32_t {name}({', '.join(f'{kind} {each}' for kind, each in zip(types, parameters, strict=True))}) {{"
    for each, kind in parameters.items():
        if struct := structs.get(kind.name):
            yield f"if ({each}) {{ const {struct.struct}* o = {each};"
            yield from (_show(struct, option) for option in struct.options)
            yield "}"
    yield f'int32_t (*real)({", ".join(types)});\n*(void**)&real = dlsym(RTLD_NEXT, "{name}");'
    yield f"return real({', '.join(parameters)});\n}}"


def build_spy(folder, include, header, structs):
    watched = {
        name: function
        for name, function in header.functions.items()
        if any(kind.name.endswith("_options") for kind in function.parameters.values())
    }
    lines = [OPENING, *(f"#define {name} declared_{name}" for name in watched), "#include <medvox.h>"]
    for name, function in watched.items():
        lines += [f"#undef {name}", *_stand_in(name, function, structs)]
    (folder / "spy.c").write_text("\n".join(lines) + "\n")
    return build("c", folder / "libspy.so", "-shared", "-fPIC", "-Wl,--no-as-needed", folder / "spy.c", include=include)
