"""The libraries that are imported on first use."""

import subprocess
import sys

import cloudpickle
import networkx

from exactpma.runtime.libraries import nx


def test_a_library_is_loaded_only_when_a_name_is_read():
    code = (
        "import sys; from exactpma.runtime.libraries import np; "
        "assert 'numpy' not in sys.modules; assert np.ndarray is sys.modules['numpy'].ndarray"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_local_function_that_reads_a_library_can_be_sent_to_a_worker():
    def empty_graph():
        return nx.Graph()

    assert isinstance(cloudpickle.loads(cloudpickle.dumps(empty_graph))(), networkx.Graph)
