/**
 * Baton in Spring Boot 3.5 and 4: {@link dev.baton.spring.BatonHandler} and {@link dev.baton.spring.BatonTask} on bean
 * methods, and {@link dev.baton.spring.BatonTemplate} to enqueue.
 */
@NullMarked
package dev.baton.spring;

import org.jspecify.annotations.NullMarked;
