/**
 * The interfaces through which sources and quality rules plug in. The built-in sources use them
 * too.
 */
package io.contractforge.spi;
