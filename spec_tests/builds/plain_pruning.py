"""The pruning of `plain.py`. Each function returns the numbers of the splits that stay."""


def best_first(nodes, most_leaves):
    kept, waiting, n_leaves = set(), [0], 1
    while waiting := [i for i in waiting if "children" in nodes[i]]:
        chosen = max(waiting, key=lambda i: nodes[i]["_gain"])
        waiting.remove(chosen)
        children = nodes[chosen]["children"]
        if n_leaves + len(children) - 1 <= most_leaves:
            kept.add(chosen)
            waiting += children
            n_leaves += len(children) - 1
    return kept


def cost_complexity(nodes, alpha):
    """A branch's profit is what it gains beyond alpha for each leaf that it adds."""
    kept, profits = set(), [0] * len(nodes)
    for i, node in reversed(list(enumerate(nodes))):
        if "children" in node:
            price = alpha * (len(node["children"]) - 1)
            profit = node["_gain"] - price + sum(profits[child] for child in node["children"])
            if profit > 0:
                kept.add(i)
                profits[i] = profit
    return kept


def cut_back(nodes, kept):
    """The tree that has only these splits."""
    order, result = [0], []
    for i in order:
        node = {key: nodes[i][key] for key in ("_counts", "_box")}
        if i in kept:
            children = nodes[i]["children"]
            node = nodes[i] | {"children": [len(order) + k for k in range(len(children))]}
            order += children
        result.append(node)
    return result


def prune(nodes, options):
    if options["max_leaf_nodes"] is not None:
        nodes = cut_back(nodes, best_first(nodes, options["max_leaf_nodes"]))
    if options["ccp_alpha"]:
        nodes = cut_back(nodes, cost_complexity(nodes, options["ccp_alpha"]))
    return nodes
