/** Values that every other package shares. */
@NullMarked
package dev.baton.model;

import org.jspecify.annotations.NullMarked;
