"""Does an export answer as its source does? Both are asked about rows built from their trees.

1. `sides`: what is known of either side: how to ask it, and its trees if they can be read.
2. `axes`: the values that are worth asking about, feature by feature.
3. `probing`: the rows, which reach every leaf and stand on both sides of every split.
4. `differences`: which answers lie further apart than rounding explains.
5. `causes`: the kind of a difference, and its tree and split.
6. `comparison`: those steps in turn, and the outcome in words.

`models` makes a side of a model, and `commands` of a program. `onnx.running` makes one of a graph.
"""
