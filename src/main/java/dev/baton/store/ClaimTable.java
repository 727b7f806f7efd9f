package dev.baton.store;

import dev.baton.model.Claim;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code baton_claims}. A task is added to a claim only while its row is locked, so whoever locks a row and then reads
 * the claims sees every claim on it.
 */
public interface ClaimTable {

    List<Claim> all();

    /** Null if there is none, or somebody else has it locked. */
    @Nullable
    Claim lock(long incarnation);

    /** Replaces the claim of its incarnation. */
    void save(Claim claim);

    void delete(long incarnation);
}
