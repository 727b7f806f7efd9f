package dev.baton.spring;

import dev.baton.BatonBuilder;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/** Described in {@code spring-configuration-metadata.json}. One that is not set leaves the builder's default. */
@ConfigurationProperties("baton")
record BatonProperties(
        @DefaultValue("true") boolean enabled,
        boolean clientOnly,
        @Nullable String name,
        @Nullable Integer number,
        @Nullable Double capacity,
        @Nullable Integer threads,
        @DefaultValue List<String> tags,
        @DefaultValue List<String> allow,
        @DefaultValue Map<String, Integer> limits,
        @Nullable String election,
        @DefaultValue("true") boolean migrate,
        @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration stopTimeout,
        @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration pressureInterval,
        @Nullable String webhook,
        @Nullable Long revision) {

    void applyTo(BatonBuilder builder) {
        try {
            ifSet(name, builder::name);
            ifSet(number, builder::number);
            ifSet(capacity, builder::capacity);
            ifSet(threads, builder::threads);
            tags.forEach(tag -> ifSet(tag, builder::tag));
            allow.forEach(builder::allow);
            limits.forEach(builder::limit);
            ifSet(election, builder::election);
            builder.migrate(migrate);
            ifSet(stopTimeout, builder::stopTimeout);
            ifSet(pressureInterval, builder::pressureInterval);
            ifSet(webhook, url -> builder.webhook(uri(url)));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("A baton.* property is wrong: " + e.getMessage(), e);
        }
    }

    private static URI uri(String url) {
        try {
            return new URI(url.strip());
        } catch (URISyntaxException e) {
            // With no cause, as its message repeats the URL, which may hold a secret.
            throw new IllegalArgumentException("webhook: it is not a URL: " + e.getReason());
        }
    }

    private static <T> void ifSet(@Nullable T value, Consumer<T> option) {
        if (value != null && !value.toString().isBlank()) {
            option.accept(value);
        }
    }
}
