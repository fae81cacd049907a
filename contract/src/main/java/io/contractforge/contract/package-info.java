/** What callers and plug-ins see of a contract: plans, sources and validation problems. */
package io.contractforge.contract;
