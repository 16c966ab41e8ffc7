import inspect

import mtplug
from mtplug.io.guard import guarded

GUARD = guarded(print).__code__


def public_functions():
    packages = filter(inspect.ismodule, (getattr(mtplug, name) for name in mtplug.__all__))
    for package in packages:
        for name in package.__all__:
            item = getattr(package, name)
            function = item.__init__ if inspect.isclass(item) else item
            # A dataclass only holds its paths, and a generator reads within its caller's record.
            is_written = inspect.isfunction(function) and function.__code__.co_filename[0] != "<"
            if is_written and not inspect.isgeneratorfunction(function):
                yield f"{package.__name__}.{name}", function


def test_every_public_function_that_takes_a_path_is_guarded():
    taking = {n: f for n, f in public_functions() if "PathLike" in str(inspect.signature(f))}
    assert len(taking) > 30
    unguarded = {name for name, function in taking.items() if function.__code__ is not GUARD}
    assert unguarded == {"mtplug.evaluation.Runs", "mtplug.moses.MosesConfig"}  # They open none.
