"""The version of CUDA whose rules are followed."""


class Runtime:
    def get_version(self) -> tuple[int, int]:
        return 12, 0

    def is_supported_version(self) -> bool:
        return True


runtime = Runtime()
get_version = runtime.get_version
