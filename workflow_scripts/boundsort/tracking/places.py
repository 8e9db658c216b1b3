"""What a results folder holds beside the results, whose names are in the rules."""

FORMAT = 2
MARK = "boundsort.json"  # says that the folder is ours, and of which format
SAVED_MODELS = "saved_models"
RECEIPTS = ".receipts"
SET_ASIDE = ".set_aside"  # results that someone altered, as they left them
FORMAT_1 = "format1"  # all that the folder held before it was upgraded

# Everything here can be made again from the inputs without a fit.
CACHE = ".cache/boundsort"
DATA = f"{CACHE}/data"
DOWNLOADS_USED = f"{CACHE}/downloads_used"
SCRATCH = f"{CACHE}/scratch"
SPARE_FITS = f"{CACHE}/spare_fits"
LAUNCHES = f"{CACHE}/launches"
MEMO = f"{CACHE}/digests.json"
LAST_SOURCES = f"{CACHE}/last_sources.json"
STARTED = f"{CACHE}/started"
UNFINISHED = f"{CACHE}/unfinished"
READING_LOCK = f"{CACHE}/reading.lock"
RUN_LOCK = f"{CACHE}/run.lock"
