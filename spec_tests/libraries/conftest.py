from contextlib import suppress

import pytest

# Its wheel shares a table of powers of 10 with treelite's, and hangs if that one is loaded first.
with suppress(ImportError):
    import mlpack  # noqa: F401


@pytest.fixture(scope="session", params=["iris", "wine", "breast_cancer", "digits"])
def real_data(request):
    """The name, features and labels of each of four real tables."""
    datasets = pytest.importorskip("sklearn.datasets")
    return request.param, *getattr(datasets, f"load_{request.param}")(return_X_y=True)


@pytest.fixture
def wine():
    return pytest.importorskip("sklearn.datasets").load_wine(return_X_y=True)
