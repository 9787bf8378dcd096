"""ONNX tree ensembles. A graph holds splits and leaves, and nothing of how they were chosen.

graph    the file, and the one ensemble in it
trees    its trees
running  its answers, from onnxruntime
sources  the training that is assumed, if the fitted source is not at hand
reading  `export`: a graph and its rows, for `check`
"""

VERSIONS = "1.16", "2"
