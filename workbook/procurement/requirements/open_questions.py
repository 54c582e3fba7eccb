"""The questions that the appendix puts to suppliers, and that the response sheet has a row for."""

# fmt: off
OPEN_QUESTIONS = {
    "Q1": ("Durability", "When a write, a sync or a close returns, where is the data, and which failures does it "
           "survive: a client, a server, an enclosure, power?"),
    "Q2": ("Publication", "How does a checkpoint of many files become visible as a whole? Is a rename or a manifest "
           "write atomic and durable, and what do other clients see if a writer dies midway?"),
    "Q3": ("POSIX semantics", "Where does the system depart from POSIX: consistency between clients, locks, rename, "
           "syncing a directory, many writers to one file?"),
    "Q4": ("Direct I/O", "Is direct I/O honoured, with what alignment? Which caches does it bypass, and when does it "
           "fall back to buffered I/O?"),
    "Q5": ("GPUDirect Storage", "Which path does data really take to GPU memory with the offered client, driver and "
           "adapters? How can the buyer see that it has not fallen back to a copy through host memory?"),
    "Q6": ("Striping", "How are files striped by default? Which settings did your figures use, and who must set them "
           "for large shards and for small samples?"),
    "Q7": ("Quality of service", "What happens to read latency while checkpoints are written, or during a rebuild? "
           "Which limits or guarantees can be set for a job, and are they in the offer?"),
    "Q8": ("Certification", "Exactly which hardware, software, client count and network does each certificate or "
           "published benchmark cover, and how does the offer differ?"),
    "Q9": ("Local NVMe", "How much local NVMe does the design use or provide on each node? Do its contents persist "
           "through a job's end, a reboot and a node's replacement?"),
    "Q10": ("Throughput", "What read and write rates does one node reach, and all nodes together? What limits each, "
           "and what remains with a server or link down?"),
    "Q11": ("Fabric", "Does storage traffic share links or switches with GPU traffic or other tenants? What is the "
           "oversubscription, and how are they isolated?"),
    "Q12": ("Price", "What is the price of each tier, and is it for usable or raw capacity? State the protection, any "
           "data reduction assumed, and charges for throughput, requests, retrieval and egress."),
    "Q13": ("Snapshots", "Are snapshots consistent across a checkpoint's files? What capacity and performance do they "
           "take, and how long does a restore from one take?"),
    "Q14": ("Lifecycle rules", "Can rules move and expire whole generations by age and count, sparing the best ones "
           "and milestones? What minimum storage periods and recall times apply?"),
    "Q15": ("Immutability", "Can a generation be locked against change and deletion, by administrators too? Who can "
           "lift the lock, and is that logged?"),
    "Q16": ("Dataset version", "How is a checkpoint kept with the dataset version that it was trained on, so that "
           "neither expires without the other?"),
    "Q17": ("Retention", "How long is data kept during the contract and after it ends? How is it exported, at what "
           "rate and charge, and how is its deletion proved?"),
    "Q18": ("Assumptions", "What do your figures assume where this tender is silent: clients, readers and writers, "
           "boundaries, file sizes, or the source of a restore? Which plausible change in the buyer's assumptions "
           "would change your design? Where would it not fit the buyer's site?"),
}
# fmt: on
