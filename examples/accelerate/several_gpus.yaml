compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16  # fp16 for GPUs older than Ampere
num_machines: 1
num_processes: 2  # one for each GPU
