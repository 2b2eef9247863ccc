"""`pytest --tgc`: tests run with `numba.cuda` replaced, and an error finding fails the one that it comes from."""

import shlex
from collections.abc import Generator

import pytest

from tgc import _findings, _native, _processes, _replace


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tgc")
    group.addoption("--tgc", action="store_true", help="run Numba CUDA kernels on tgc; an error finding fails its test")
    group.addoption(
        "--tgc-flags", default="", metavar="FLAGS", help="flags of `python -m tgc`, such as --deny=warnings"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A `conftest.py` may import the kernels.
    if early_config.known_args_namespace.tgc:
        _replace.install()


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("tgc"):
        return
    try:
        words = shlex.split(config.getoption("tgc_flags"))
        flags = _native.Flags(words)
    except ValueError as error:
        raise pytest.UsageError(f"--tgc-flags: {error}") from None
    if flags.program or flags.profile or flags.report or flags.view or flags.capture:
        raise pytest.UsageError("--tgc-flags takes only the flags for findings, limits and compiling")
    _processes.take_over(words)
    config.pluginmanager.register(_Judge(), "tgc-judge")


def _errors(listener: _findings.Listener) -> str:
    """One that was raised is for the test to catch or not."""
    return "".join(it.text for it in listener.findings if it.is_error and it not in listener.raised)


class _Judge:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        with _findings.listening(_findings.Listener()) as listener:
            result = yield
        if errors := _errors(listener):
            pytest.fail(errors, pytrace=False)
        return result

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        with _findings.listening(_findings.Listener()) as listener:
            report = yield
        if (errors := _errors(listener)) and report.passed:
            report.outcome, report.longrepr = "failed", errors
        return report
