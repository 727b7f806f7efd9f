package dev.baton.node;

import static java.util.Objects.requireNonNullElse;

import dev.baton.balance.Elections;
import dev.baton.model.ClusterRow;
import dev.baton.model.Event;
import dev.baton.model.NodeRow;
import dev.baton.model.Settings;
import dev.baton.model.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Asks for the coordinator's lease when it is this node's turn. The term decides; the election only sets the order. */
final class Elector {
    private static final int STILL_HEARTBEATS = 3;

    private final Life life;
    private List<Long> members = List.of();
    private long changedAt;

    Elector(Life life) {
        this.life = life;
    }

    Duration step(View view) {
        long nanos = life.clock.nanos();
        if (!members.equals(view.incarnations())) {
            members = view.incarnations();
            changedAt = nanos;
        }
        ClusterRow.Office office = view.survey().cluster().office();
        if (office.incarnation() == life.incarnation) {
            if (view.nodes().stream()
                    .anyMatch(node -> node.coordinator() != (node.incarnation() == life.incarnation))) {
                life.store.nodes().showCoordinator(office.term(), life.incarnation);
            }
            return Pace.IDLE;
        }
        Settings settings = view.settings();
        long stillBeats = (nanos - changedAt) / settings.heartbeat().toNanos();
        List<Elections.Standing> all = view.standings();
        Elections.Standing self = view.standing(life.self(view));
        int place = Elections.order(settings.election(), all).indexOf(self);
        NodeRow incumbent = view.node(office.incarnation());
        if (incumbent == null) {
            // Those further down ask a heartbeat later each, in case the first cannot. With no peer from the last
            // term left, the cluster is starting, and waits for the rest to come.
            boolean starting = office.electedAt() == null
                    || view.nodes().stream().allMatch(node -> node.joinedAt().isAfter(office.electedAt()));
            return stillBeats >= place + (starting ? STILL_HEARTBEATS : 0)
                    ? elect(view, self, "there was no coordinator")
                    : Pace.IDLE;
        }
        Duration served = Duration.between(
                requireNonNullElse(office.electedAt(), Instant.EPOCH),
                view.survey().now());
        boolean replace = place == 0
                && !view.overdue(incumbent)
                && Elections.shouldReplace(
                        settings.election(),
                        all,
                        view.standing(incumbent),
                        office.electorate(),
                        served,
                        settings.minTerm(),
                        stillBeats >= STILL_HEARTBEATS);
        return replace
                ? elect(
                        view,
                        self,
                        "it replaces " + incumbent.name() + ", score "
                                + Journal.figure(Elections.score(view.standing(incumbent), all, 1)))
                : Pace.IDLE;
    }

    private Duration elect(View view, Elections.Standing self, String why) {
        long term = view.survey().cluster().office().term();
        Set<Integer> electorate =
                view.nodes().stream().map(NodeRow::number).collect(Collectors.toCollection(TreeSet::new));
        boolean won = life.writer.write(batch -> {
            ClusterRow cluster = life.store.cluster().lock();
            if (cluster == null || cluster.office().term() != term) {
                return false;
            }
            Instant now = life.clock.now();
            life.store
                    .cluster()
                    .save(new ClusterRow(
                            cluster.settings(),
                            cluster.incarnations(),
                            cluster.round(),
                            new ClusterRow.Office(term + 1, life.incarnation, now, electorate)));
            batch.event(Event.ofNode(
                    now,
                    Event.Kind.ELECTION,
                    life.name,
                    life.name + " is coordinator for term " + (term + 1) + " by "
                            + Words.of(view.settings().election()).replace('_', '-') + ": number " + self.number()
                            + " of " + electorate
                            + ", score " + Journal.figure(Elections.score(self, view.standings(), 1)) + "; " + why));
            return true;
        });
        return won ? Pace.NOW : Pace.BRISK;
    }
}
