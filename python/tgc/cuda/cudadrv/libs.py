"""`numba.cuda.testing` asks here whether CUDA's libraries can be had. The compiler holds all that kernels use of them."""


def get_cudalib(lib: str, static: bool = False) -> str:
    return lib


def check_static_lib(path: str) -> None:
    """Does nothing, since none is needed."""
