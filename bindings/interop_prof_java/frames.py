"""Makes readable the frames that the agent wrote. agent/naming.h says what they hold."""

import re

from interop_prof.runtimes import Frame, RawFrame
from interop_prof_java.libraries import library_of


def read_frame(raw: RawFrame) -> list[Frame]:
    type_name = raw.type[1:-1].replace("/", ".")
    if raw.detail == "bridge" or re.search(r"\$\$Lambda|^java\.lang\.invoke\.LambdaForm\$", type_name):
        return []
    file, line = (raw.file, raw.line) if raw.file and raw.line else (None, None)
    return [Frame(f"{type_name}.{raw.method}", file, line, library_of(type_name))]
