"""The errors that programs catch from a driver. With none here, they are never raised."""


class CudaDriverError(Exception):
    pass


class CudaRuntimeError(Exception):
    pass


class CudaSupportError(ImportError):
    pass


class NvvmSupportError(ImportError):
    pass
