"""What `conftest.py` does to keep the suite steady."""

import ast
import gc
import threading


def test_a_parse_survives_one_in_another_thread():
    other, thresholds = threading.Thread(target=ast.parse, args=["x"]), gc.get_threshold()

    def meanwhile(phase, info):
        if other.ident is None:
            other.start()
            other.join(0.2)

    gc.collect(0)
    gc.callbacks.append(meanwhile)
    gc.set_threshold(500)
    try:
        tree = ast.parse("[" * 30 + "1," * 3000 + "]" * 30)
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(meanwhile)
    other.join()
    assert sum(isinstance(node, ast.Constant) for node in ast.walk(tree)) == 3000
