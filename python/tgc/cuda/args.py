"""Says which way a host array is copied around a launch."""


class ArgHint:
    def __init__(self, value: object) -> None:
        self.value = value


class In(ArgHint):
    """To the device, and not back."""


class Out(ArgHint):
    """Only back, so the kernel finds it unwritten."""


class InOut(ArgHint):
    """Both ways, as with no hint."""


def wrap_arg(value: object, default: type[ArgHint] = InOut) -> ArgHint:
    return value if isinstance(value, ArgHint) else default(value)
