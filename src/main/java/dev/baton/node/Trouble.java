package dev.baton.node;

import dev.baton.store.Failures;
import dev.baton.store.Store;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a loop does about a failure: drops the connection if it is suspect, and says so once, not at every try. */
final class Trouble {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    private final String what;
    private final Store store;
    private @Nullable String last;
    private boolean outage;

    Trouble(String what, Store store) {
        this.what = what;
        this.store = store;
    }

    void met(RuntimeException failure) {
        if (failure instanceof Fenced || Failures.isContention(failure)) {
            LOG.debug("{} gave way: {}", what, Failures.explained(failure).getMessage());
            return;
        }
        if (Failures.isExpected(failure)) {
            store.reset();
        }
        String message = Failures.explained(failure).getMessage();
        boolean news = Failures.isOutage(failure) ? !outage : !Objects.equals(message, last);
        if (news && Failures.isExpected(failure)) {
            LOG.warn("{} failed, and is tried again: {}", what, message);
        } else if (news) {
            LOG.error("{} failed, and is tried again", what, failure);
        }
        outage |= Failures.isOutage(failure);
        last = message;
    }

    void over() {
        if (outage) {
            LOG.info("{} has reached the database again", what);
            outage = false;
        }
    }
}
