/** Runs a node on real threads, with the clock and the sensors of the JVM. */
@NullMarked
package dev.baton.node.threads;

import org.jspecify.annotations.NullMarked;
