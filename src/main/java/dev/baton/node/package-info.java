/** The loops of a node. Clock, randomness and threads are handed in. */
@NullMarked
package dev.baton.node;

import org.jspecify.annotations.NullMarked;
