print(f"Een derde: {int(input()) / 3:.2f}")
