package dev.baton.balance;

import dev.baton.model.Pile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node that a candidate takes from, as it stands in the course of one round. */
final class Holder {
    final int node;
    final Peer peer;
    /** What the candidate may still take, heaviest first. */
    final List<Pile> piles;

    private final Map<Pile, Long> taken = new HashMap<>();
    private long weight;

    Holder(Cluster cluster, int node, List<Pile> piles) {
        this.node = node;
        this.peer = cluster.peer(node);
        this.piles = piles;
        this.weight = cluster.weight(node);
    }

    long weight() {
        return weight;
    }

    double load() {
        return peer.loadAt(weight);
    }

    double weightAbove(double load) {
        return weight - load * peer.effectiveCapacity();
    }

    long count(Pile pile) {
        return peer.planned().getOrDefault(pile, 0L) - taken.getOrDefault(pile, 0L);
    }

    void give(Pile pile, long count) {
        taken.merge(pile, count, Long::sum);
        weight -= count * pile.weight();
        if (count(pile) == 0) {
            piles.remove(pile);
        }
    }
}
