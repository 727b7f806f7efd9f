package dev.baton.balance;

import dev.baton.model.Pile;
import dev.baton.model.Placement;
import dev.baton.model.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** What one candidate takes from one snapshot. Use it for one call. */
final class Round {
    /** A task that alone outweighs the level displaces all else wherever it lands, so it moves only for such a gain. */
    private static final double GIANT_GAIN = 0.10;

    private record Kind(int holder, Pile pile, boolean byWeightAlone) {}

    private final Cluster cluster;
    private final int me;
    private final Peer candidate;
    private final double margin;
    private final BiPredicate<String, Pile> available;
    private final Map<Kind, Move> moves = new LinkedHashMap<>();
    private @Nullable Cluster equalPressures;
    private long weight;
    private long left;

    Round(Cluster cluster, int me, double margin, BiPredicate<String, Pile> available, long limit) {
        this.cluster = cluster;
        this.me = me;
        this.candidate = cluster.peer(me);
        this.margin = margin;
        this.available = available;
        this.weight = cluster.weight(me);
        this.left = limit;
    }

    /** Fills the candidate up to the level from the nodes above it. The margin decides only whether to begin. */
    List<Move> fill() {
        if (!anythingBeyondMargin()) {
            return List.of();
        }
        PriorityQueue<Holder> holders = holders();
        while (left > 0 && !holders.isEmpty()) {
            Holder holder = holders.remove();
            Pile pile = choose(holder);
            if (pile != null) {
                double level = cluster.level(pile.placement());
                double next = holders.isEmpty() ? 0 : holders.element().load();
                take(holder, pile, Math.min(room(level), holder.weightAbove(Math.max(level, next))));
                holders.add(holder);
            }
        }
        return List.copyOf(moves.values());
    }

    /**
     * Takes what still helps though it does not fit under the level, as whole tasks often do not. Only the node that
     * is best placed for such a task takes it, or it would be passed on again.
     */
    List<Move> evenOut() {
        if (!anythingBeyondMargin()) {
            return List.of();
        }
        PriorityQueue<Holder> holders = holders();
        while (left > 0 && !holders.isEmpty()) {
            Holder holder = holders.remove();
            for (int i = holder.piles.size() - 1; i >= 0; i--) {
                Pile pile = holder.piles.get(i);
                if (wants(me, holder.load(), pile) && bestPlaced(holder, pile)) {
                    double level = levelAmongThoseWhoWant(holder, pile);
                    take(holder, pile, Math.min(room(level), holder.weightAbove(level)));
                    return List.copyOf(moves.values());
                }
            }
        }
        return List.of();
    }

    /** Nearly every round ends here, before anything is sorted. */
    private boolean anythingBeyondMargin() {
        for (int node = 0; node < cluster.peers().size(); node++) {
            if (heavier(node)) {
                for (Pile pile : cluster.peer(node).planned().keySet()) {
                    if (mayTake(pile.placement()) && wants(me, cluster.load(node), pile)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private PriorityQueue<Holder> holders() {
        PriorityQueue<Holder> holders = new PriorityQueue<>(
                Comparator.comparingDouble(Holder::load).reversed().thenComparingInt(holder -> holder.node));
        for (int node = 0; node < cluster.peers().size(); node++) {
            if (heavier(node)) {
                Peer peer = cluster.peer(node);
                List<Pile> piles = new ArrayList<>(peer.planned().keySet());
                piles.removeIf(pile -> peer.planned().getOrDefault(pile, 0L) <= 0 || !mayTake(pile.placement()));
                piles.sort(cluster.heaviestFirst());
                piles.removeIf(pile -> !available.test(peer.name(), pile));
                holders.add(new Holder(cluster, node, piles));
            }
        }
        return holders;
    }

    private boolean heavier(int node) {
        return cluster.peer(node).inService() && Loads.below(cluster.load(me), cluster.load(node));
    }

    private boolean mayTake(Placement placement) {
        return cluster.takerSet(placement).get(me) && !cluster.pinned(placement);
    }

    /** The heaviest pile that the holder can spare and the candidate has room for; else the lightest it has room for. */
    private @Nullable Pile choose(Holder holder) {
        Pile lightest = null;
        for (Pile pile : holder.piles) {
            double level = cluster.level(pile.placement());
            if (Loads.below(level, holder.load())
                    && fits(holder, pile, level)
                    && (moves.isEmpty() ? wants(me, holder.load(), pile) : helps(me, weight, holder.load(), pile))) {
                if (holder.weightAbove(level) >= pile.weight() / 2.0) {
                    return pile;
                }
                lightest = lightest == null || pile.weight() < lightest.weight() ? pile : lightest;
            }
        }
        return lightest;
    }

    /** A heavy task that nearly fits is taken, if the other way to fill the gap is to move many light ones. */
    private boolean fits(Holder holder, Pile pile, double level) {
        double room = room(level);
        int lightest = holder.piles.get(holder.piles.size() - 1).weight();
        return room >= pile.weight()
                || (room >= pile.weight() / 2.0 && room >= 2.0 * lightest && !giant(candidate, pile));
    }

    private double room(double level) {
        return Loads.weightAt(candidate, level) - weight;
    }

    private boolean giant(Peer peer, Pile pile) {
        return Loads.below(cluster.level(pile.placement()), peer.loadAt(pile.weight()));
    }

    /** Whether that node, as the snapshot has it, would begin with one such task. */
    private boolean wants(int node, double holderLoad, Pile pile) {
        return helps(node, cluster.weight(node), holderLoad, pile)
                && Loads.below(cluster.load(node) + margin * cluster.level(pile.placement()), holderLoad);
    }

    private boolean helps(int node, long weightBefore, double holderLoad, Pile pile) {
        Peer peer = cluster.peer(node);
        double after = peer.loadAt(weightBefore + pile.weight());
        return Rule.lastTest(after, holderLoad)
                && (!giant(peer, pile) || Rule.lastTest(after, holderLoad * (1 - GIANT_GAIN)));
    }

    private boolean bestPlaced(Holder holder, Pile pile) {
        double mine = candidate.loadAt(weight + pile.weight());
        return cluster.takerSet(pile.placement()).stream()
                .noneMatch(node -> Loads.below(cluster.peer(node).loadAt(cluster.weight(node) + pile.weight()), mine)
                        && wants(node, holder.load(), pile));
    }

    private double levelAmongThoseWhoWant(Holder holder, Pile pile) {
        long total = holder.weight();
        double capacity = holder.peer.effectiveCapacity();
        for (int node : cluster.takerSet(pile.placement()).stream().toArray()) {
            if (node != holder.node && wants(node, holder.load(), pile)) {
                total += cluster.weight(node);
                capacity += cluster.peer(node).effectiveCapacity();
            }
        }
        return total / capacity;
    }

    /** Takes as many as {@code wanted} weight allows, and one at least. */
    private void take(Holder holder, Pile pile, double wanted) {
        long count = Math.min(Math.min(left, holder.count(pile)), Math.max(1, (long) (wanted / pile.weight())));
        long byWeight = Math.min(count, calledForByWeight(holder, pile));
        note(holder, pile, byWeight, true);
        note(holder, pile, count - byWeight, false);
    }

    /** How many more of the pile would pass the margin and the last test if all pressures were equal. */
    private long calledForByWeight(Holder holder, Pile pile) {
        if (equalPressures == null) {
            equalPressures = cluster.withEqualPressures();
        }
        double gap = margin * equalPressures.level(pile.placement());
        if (!Loads.below(equalPressures.load(me) + gap, equalPressures.load(holder.node))) {
            return 0;
        }
        double mine = candidate.capacity();
        double theirs = holder.peer.capacity();
        // The k-th passes while (weight + k w) / mine < (holder's weight - (k - 1) w) / theirs.
        double bound = ((holder.weight() + pile.weight()) * mine - weight * theirs) / (pile.weight() * (mine + theirs));
        return Math.max(0, (long) Math.ceil(bound - 1e-6) - 1);
    }

    private void note(Holder holder, Pile pile, long count, boolean byWeightAlone) {
        if (count > 0) {
            Move move = new Move(
                    holder.peer.name(),
                    candidate.name(),
                    pile,
                    count,
                    Reason.BALANCE,
                    holder.load(),
                    candidate.loadAt(weight),
                    byWeightAlone);
            moves.merge(new Kind(holder.node, pile, byWeightAlone), move, Move::plus);
            holder.give(pile, count);
            weight += count * pile.weight();
            left -= count;
        }
    }
}
